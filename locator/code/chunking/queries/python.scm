(comment) @comment
(decorator) @prefix

(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(type_alias_statement . (type [(identifier) @name (generic_type . (identifier) @name)])) @type
(module (assignment left: (identifier) @name right: (lambda)) @function)
(module (assignment left: (identifier) @name right: (_)) @constant (#not-match? @name "^__"))

(function_definition body: (block . (string (string_content) @doc)))
(class_definition body: (block . (string (string_content) @doc)))
