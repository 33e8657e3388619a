(line_comment) @comment
(block_comment) @comment

(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(annotation_type_declaration name: (_) @name) @type
(method_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(compact_constructor_declaration name: (_) @name) @method
(annotation_type_element_declaration name: (_) @name) @method
(enum_constant name: (_) @name body: (_)) @constant
(constant_declaration declarator: (_ name: (_) @name)) @constant
(field_declaration (modifiers "static" "final") declarator: (_ name: (_) @name)) @constant

; == References ==
; family: jvm
; shared-by: project
; traits: implicit-self overloads
; self: this
; super: super
; untyped: var Object

(identifier) @use
(type_identifier) @use.type
(method_invocation object: (_) name: (_) @member)
(field_access field: (identifier) @member)
(method_reference "::" (identifier) @member @use.call)
(scoped_identifier name: (_) @member)
(scoped_type_identifier "." (type_identifier) @member)
(element_value_pair key: (_) @label)
[(superclass) (super_interfaces) (extends_interfaces)] @base
(object_creation_expression type: (_) @base (class_body) @block)

(lambda_expression) @block
(method_declaration type: (_) @annotation name: (_) @local)
(formal_parameter type: (_) @annotation name: (_) @local)
(spread_parameter (variable_declarator name: (_) @local))
(catch_formal_parameter (catch_type) @annotation name: (_) @local)
(local_variable_declaration type: (_) @annotation declarator: (_ name: (_) @local value: (_)? @value))
(field_declaration type: (_) @annotation declarator: (_ name: (_) @local))
(enhanced_for_statement type: (_) @annotation name: (_) @local)
(resource type: (_) @annotation name: (_) @local value: (_) @value)
(lambda_expression parameters: [(identifier) @local (inferred_parameters (identifier) @local)])
(enum_constant name: (_) @local)
(type_parameter . (type_identifier) @local (type_bound)? @annotation)

(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration) @import
(import_declaration (scoped_identifier) @alias .)
(import_declaration (_) @wildcard . (asterisk))
