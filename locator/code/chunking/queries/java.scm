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
