(comment) @comment
(block_comment) @comment

(class_definition name: (_) @name) @class
(object_definition name: (_) @name) @class
(package_object name: (_) @name) @module
(trait_definition name: (_) @name) @type
(enum_definition name: (_) @name) @type
(type_definition name: (_) @name) @type
(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @prototype
(given_definition name: (_) @name) @constant
(template_body (val_definition pattern: (identifier) @name) @constant)
(compilation_unit (val_definition pattern: (identifier) @name) @constant)

; == References ==
; family: jvm
; shared-by: project
; traits: implicit-self overloads bare-calls hoists
; self: this
; super: super
; constructors: apply
; untyped: Any AnyRef

(identifier) @use
(type_identifier) @use.type
(field_expression field: (identifier) @member)
(infix_expression left: (_) @receiver operator: (identifier) @member)
(stable_identifier "." (identifier) @member)
(stable_type_identifier (type_identifier) @member)
(arguments (assignment_expression left: (identifier) @label))
(extends_clause) @base
(instance_expression . (_) @base (template_body) @block)

[(lambda_expression) (case_clause) (for_expression)] @block
(function_definition name: (_) @local return_type: (_) @annotation)
(function_declaration name: (_) @local return_type: (_) @annotation)
(parameter name: (_) @local type: (_) @annotation)
(class_parameter name: (_) @local type: (_) @annotation)
(val_definition pattern: (identifier) @local type: (_)? @annotation value: (_) @value)
(var_definition pattern: (identifier) @local type: (_)? @annotation value: (_) @value)
(typed_pattern pattern: (identifier) @local type: (_) @annotation)
(case_class_pattern pattern: (identifier) @local)
(lambda_expression parameters: (identifier) @local)
(binding name: (_) @local)
(enumerator . (identifier) @local)

(package_clause name: (_) @package)
(import_declaration) @import
(import_declaration "." . (identifier) @member)
(import_declaration (identifier) @alias .)
(import_declaration (identifier) @wildcard . (namespace_wildcard))
(import_declaration (identifier) @receiver . (namespace_selectors (identifier) @member @alias))
(import_declaration
  (identifier) @receiver . (namespace_selectors (_ name: (identifier) @member alias: (identifier) @alias)))
