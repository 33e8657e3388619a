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
