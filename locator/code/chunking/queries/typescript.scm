; inherits: _ecma

(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(internal_module name: (_) @path) @module
(module name: (_) @name) @module

; Overloads join the implementation that follows them.
(function_signature name: (_) @name) @clause
(class_body (method_signature name: (_) @name) @clause)
(interface_body (method_signature name: (_) @name) @prototype)
(abstract_method_signature name: (_) @name) @prototype
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @method

; == References ==
; wrappers: Promise Readonly Partial Required Omit Pick NonNullable Awaited
; untyped: any unknown object

(type_identifier) @use.type
(nested_type_identifier name: (_) @member)
[(extends_clause) (implements_clause) (extends_type_clause)] @base

[(function_type) (constructor_type) (object_type)] @block
(variable_declarator name: (identifier) @local type: (_) @annotation)
(variable_declarator name: (identifier) @local value: (arrow_function return_type: (_) @annotation))
(required_parameter pattern: (identifier) @local type: (_)? @annotation)
(optional_parameter pattern: (identifier) @local type: (_)? @annotation)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field type: (_) @annotation)
(type_parameter name: (_) @local constraint: (_)? @annotation)
(type_alias_declaration name: (_) @local value: (_) @annotation)
(function_declaration name: (_) @local return_type: (_) @annotation)
(function_signature name: (_) @local return_type: (_) @annotation)
(method_definition name: (_) @local return_type: (_) @annotation)
(method_signature name: (_) @local return_type: (_) @annotation)
(abstract_method_signature name: (_) @local return_type: (_) @annotation)
(public_field_definition name: (_) @field type: (_)? @annotation value: (_)? @value)
(public_field_definition name: (_) @local value: (arrow_function return_type: (_) @annotation))
(interface_body (property_signature name: (_) @field type: (_) @annotation))
(import_require_clause (identifier) @alias source: (_) @source)
