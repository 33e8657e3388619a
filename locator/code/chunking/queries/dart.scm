(comment) @comment
(documentation_comment) @comment
(annotation) @prefix

(class_definition name: (_) @name) @class
(mixin_declaration (identifier) @name) @type
(enum_declaration name: (_) @name) @type
(type_alias "typedef" . (type_identifier) @name "=") @type
(type_alias (type_identifier) @name . (formal_parameter_list)) @type
(extension_declaration class: (type_identifier) @name) @extension
(extension_type_declaration name: (identifier) @name) @class

; A body is a sibling of its signature, so the definition is captured at both ends.
([(function_signature name: (_) @name) (getter_signature name: (_) @name) (setter_signature name: (_) @name)] @function
  . (function_body) @function)
((method_signature
  [(function_signature name: (_) @name)
   (getter_signature name: (_) @name)
   (setter_signature name: (_) @name)
   (operator_signature "operator" . _ @name)
   (constructor_signature (identifier) @name . (formal_parameter_list))
   (factory_constructor_signature (identifier) @name . (formal_parameter_list))]) @method
  . (function_body) @method)
(lambda_expression (function_signature name: (_) @name)) @function
(declaration
  [(constructor_signature (identifier) @name . (formal_parameter_list))
   (constant_constructor_signature (identifier) @name . (formal_parameter_list))
   (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list))]) @method
(declaration [(function_signature name: (_) @name) (getter_signature name: (_) @name)]) @prototype

(static_final_declaration . (identifier) @name) @constant
(program (initialized_identifier_list (initialized_identifier . (identifier) @name) @constant))

; == References ==
; traits: implicit-self
; manifest: pubspec.yaml ^name:\s*(\w+)
; self: this
; super: super
; wrappers: Future FutureOr
; untyped: dynamic Object

(identifier) @use
(type_identifier) @use.type
(unconditional_assignable_selector (identifier) @member)
(conditional_assignable_selector (identifier) @member)
(cascade_selector (identifier) @member)
(constructor_param (identifier) @member)
((type_identifier) . "." . (type_identifier) @member)
(label (identifier) @label)
[(superclass) (mixins) (interfaces)] @base

(function_expression) @block
(function_signature . (type_identifier) @annotation name: (_) @local)
(getter_signature . (type_identifier) @annotation name: (_) @local)
(formal_parameter (type_identifier)? @annotation name: (_) @local)
(initialized_variable_definition (type_identifier) @annotation name: (_) @local)
(initialized_variable_definition name: (_) @local) @value
(declaration (type_identifier)? @annotation (initialized_identifier_list (_ . (identifier) @local)))

(import_or_export) @import
(import_specification (configurable_uri) @source . (identifier) @alias)
(import_specification (configurable_uri) @source @wildcard .)
(import_specification (configurable_uri) @source @wildcard . (combinator))
(library_export (configurable_uri) @source @wildcard)
(part_directive (uri) @source @wildcard)
(part_of_directive (uri) @source @wildcard)
