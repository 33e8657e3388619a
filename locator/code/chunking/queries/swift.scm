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

; == References ==
; shared-by: project
; traits: implicit-self overloads trailing-blocks
; self: self Self
; super: super
; constructors: init
; makers: init
; untyped: Any AnyObject

(simple_identifier) @use
(type_identifier) @use.type
(navigation_suffix suffix: (simple_identifier) @member)
(prefix_expression "." target: (simple_identifier) @member)
(user_type "." . (type_identifier) @member)
(call_expression (simple_identifier) @use.call)
(value_argument_label) @label
(parameter external_name: (_) @label)
(inheritance_specifier) @base
(visibility_modifier ["private" "fileprivate"]) @private

(lambda_literal) @block
(function_declaration name: (simple_identifier) @local "->" . (_) @annotation)
(protocol_function_declaration name: (simple_identifier) @local "->" . (_) @annotation)
(parameter (simple_identifier) @local . ":" (_) @annotation .)
(lambda_parameter name: (simple_identifier) @local)
(pattern bound_identifier: (_) @local)
(property_declaration name: (pattern (simple_identifier) @local) (type_annotation) @annotation)
(property_declaration name: (pattern (simple_identifier) @local) value: (_) @value)
(for_statement item: (pattern (simple_identifier) @local) collection: (_) @items)
(if_statement bound_identifier: (_) @local . "=" . (_) @value)
(guard_statement bound_identifier: (_) @local . "=" . (_) @value)
(enum_entry name: (simple_identifier) @local)
(type_parameter . (type_identifier) @local (user_type)? @annotation)
