; inherits: _c

(template_declaration parameters: (_) @prefix)
(template_declaration (requires_clause) @prefix)

(namespace_definition name: (_) @path) @namespace
(class_specifier name: (_) @path body: (_)) @class
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type

(function_definition
  !type
  declarator: (function_declarator
    declarator: (identifier) @_macro
    parameters: (parameter_list . (_) @owner . (_) @name .))
  (#match? @_macro "^(TYPED_)?TEST")) @function
(function_definition
  declarator: [
    (function_declarator declarator: (qualified_identifier) @path)
    (_ (function_declarator declarator: (qualified_identifier) @path))
  ]) @method
(function_definition
  declarator: [
    (function_declarator declarator: (_) @path)
    (_ (function_declarator declarator: (_) @path))
  ]) @function
(function_definition declarator: (operator_cast type: (_) @name)) @function
(declaration declarator: (function_declarator declarator: [(destructor_name) (operator_name)] @name)) @prototype
(field_declaration
  declarator: [
    (function_declarator declarator: [(field_identifier) (operator_name)] @name)
    (_ (function_declarator declarator: [(field_identifier) (operator_name)] @name))
  ]) @prototype
