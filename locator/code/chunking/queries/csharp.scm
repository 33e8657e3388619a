; inherits: _preprocessor

(comment) @comment
(documentation_comment) @comment

(namespace_declaration name: (_) @path) @namespace
(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(delegate_declaration name: (_) @name) @type
(method_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(destructor_declaration name: (_) @name) @method
(operator_declaration "operator" @name) @method
(conversion_operator_declaration "operator" @name) @method
(indexer_declaration "this" @name) @method
(local_function_statement name: (_) @name) @function

; Properties with code. The others are fields.
(property_declaration name: (_) @name value: (arrow_expression_clause)) @method
(property_declaration name: (_) @name accessors: (_ (accessor_declaration body: (_)))) @method
(field_declaration
  (modifier) @_modifier
  (variable_declaration (variable_declarator name: (_) @name))
  (#any-of? @_modifier "const" "static")) @constant

; == References ==
; shared-by: project
; traits: implicit-self overloads
; self: this
; super: base
; wrappers: Task ValueTask Nullable
; untyped: var object dynamic

(identifier) @use
(member_access_expression name: (_) @member)
(member_binding_expression name: (_) @member)
(qualified_name name: (_) @member)
(argument name: (_) @label)
(object_creation_expression
  type: (_) @receiver
  initializer: (_ (assignment_expression left: (identifier) @member)))
(base_list) @base

(lambda_expression) @block
(method_declaration returns: (_) @annotation name: (_) @local)
(property_declaration type: (_) @annotation name: (_) @local)
(parameter type: (_)? @annotation name: (_) @local)
(variable_declaration type: (_) @annotation (variable_declarator name: (_) @local))
(variable_declarator name: (_) @local "=" . (_) @value)
(foreach_statement type: (_) @annotation left: (identifier) @local right: (_) @items)
(declaration_expression type: (_) @annotation name: (_) @local)
(declaration_pattern type: (_) @annotation name: (_) @local)
(implicit_parameter) @local
(enum_member_declaration name: (_) @local)
(type_parameter name: (_) @local)

(file_scoped_namespace_declaration name: (_) @package)
(using_directive) @import
(using_directive !name (_) @wildcard)
(using_directive name: (_) @alias (_) @value)
