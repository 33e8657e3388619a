(line_comment) @comment
(multiline_comment) @comment

(class_declaration ["interface" "enum"] (type_identifier) @name) @type
(class_declaration (type_identifier) @name) @class
(object_declaration (type_identifier) @name) @class
(type_alias (type_identifier) @name) @type
(function_declaration receiver: (_) @owner (simple_identifier) @name) @method
(function_declaration (simple_identifier) @name) @function
(secondary_constructor "constructor" @name) @method
(source_file (property_declaration (variable_declaration (simple_identifier) @name)) @constant)
(property_declaration (modifiers (property_modifier)) (variable_declaration (simple_identifier) @name)) @constant
