; inherits: _preprocessor

(comment) @comment
(multiline_comment) @comment

(class_declaration "extension" name: (_) @path) @extension
(class_declaration "enum" name: (_) @name) @type
(class_declaration name: (type_identifier) @name) @class
(protocol_declaration name: (_) @name) @type
(typealias_declaration "typealias" . (type_identifier) @name) @type
(function_declaration name: (simple_identifier) @name) @function
(function_declaration name: _ @name (#match? @name "^[-+*/%=!<>&|^~?.]+$")) @function
(protocol_function_declaration name: (simple_identifier) @name) @prototype
(init_declaration "init" @name) @method
(deinit_declaration "deinit" @name) @method
(subscript_declaration "subscript" @name) @method

(property_declaration name: (pattern (simple_identifier) @name) computed_value: (_)) @function
(source_file (property_declaration name: (pattern (simple_identifier) @name)) @constant)
(property_declaration
  (modifiers (property_modifier) @_modifier)
  name: (pattern (simple_identifier) @name)
  (#eq? @_modifier "static")) @constant
