(comment) @comment

(namespace_definition name: (_) @name body: (_)) @namespace
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(trait_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @method
(const_declaration (const_element . (name) @name)) @constant

; == References ==
; shared-by: project
; traits: hoists
; self: $this self static
; super: parent
; constructors: __construct
; untyped: mixed object callable

[(name) (variable_name)] @use
(variable_name (name) @label)
(member_call_expression name: (name) @member)
(nullsafe_member_call_expression name: (name) @member)
(member_access_expression name: (name) @member)
(scoped_call_expression name: (name) @member)
(class_constant_access_expression "::" (name) @member)
(qualified_name (namespace_name) (name) @member)
(namespace_name "\\" . (name) @member)
(argument name: (_) @label)
[(base_clause) (class_interface_clause) (use_declaration)] @base

[(anonymous_function) (arrow_function)] @block
(function_definition name: (_) @local return_type: (_) @annotation)
(method_declaration name: (_) @local return_type: (_) @annotation)
(simple_parameter type: (_)? @annotation name: (_) @local)
(assignment_expression left: (variable_name) @local right: (_) @value)
(assignment_expression
  left: (member_access_expression object: (variable_name) @_this name: (name) @field)
  right: (_) @value
  (#eq? @_this "$this"))
(property_declaration type: (_) @annotation (property_element name: (_ (name) @field)))
(property_promotion_parameter type: (_) @annotation name: (_ (name) @field))

(namespace_definition name: (_) @package !body)
(namespace_use_declaration) @import
(namespace_use_clause (qualified_name) @alias !alias)
(namespace_use_clause (qualified_name) @value alias: (_) @alias)
(namespace_use_declaration (namespace_name) @receiver body: (_ (namespace_use_clause . (name) @member @alias .)))
