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
