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

; == References ==
; family: jvm
; shared-by: project
; traits: implicit-self overloads trailing-blocks
; self: this
; super: super
; constructors: constructor
; untyped: Any

[(simple_identifier) (interpolated_identifier)] @use
(type_identifier) @use.type
(navigation_suffix (simple_identifier) @member)
(callable_reference (type_identifier) (simple_identifier) @member @use.call)
(identifier (simple_identifier) . (simple_identifier) @member)
(user_type "." . (type_identifier) @member)
(call_expression (simple_identifier) @use.call)
(value_argument . (simple_identifier) @label . "=")
(delegation_specifier) @base
(visibility_modifier "private") @private

(object_literal (delegation_specifier) @base (class_body) @block)
(lambda_literal) @block
(function_declaration (simple_identifier) @local ":" . [(user_type) (nullable_type)] @annotation)
(parameter (simple_identifier) @local ":" . (_) @annotation)
(class_parameter (simple_identifier) @local . ":" . (_) @annotation)
(variable_declaration (simple_identifier) @local [(user_type) (nullable_type)]? @annotation)
(property_declaration (variable_declaration (simple_identifier) @local) "=" . (_) @value)
(for_statement (variable_declaration (simple_identifier) @local) . (_) @items)
(enum_entry . (simple_identifier) @local)
(type_parameter (type_identifier) @local (user_type)? @annotation)

(package_header (identifier) @package)
(import_header) @import
(import_header (identifier) @alias .)
(import_header (identifier) @value (import_alias (_) @alias))
(import_header (identifier) @wildcard (wildcard_import))
