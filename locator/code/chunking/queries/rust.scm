; Doc comments take a good third of the time to parse and query. Lines that could end a string are left in.
; comments: \n[ \t]*+//(?!.*\*/)[^"\n]*+(?=\n)(?:\n[ \t]*+//(?!.*\*/)[^"\n]*+(?=\n))*+

(line_comment) @comment
(block_comment) @comment
(attribute_item) @prefix
((attribute_item) @test (#match? @test "^#.(cfg[(](all[(]([^()]*, *)?)?test[,)]|([a-z_]+::)*(rs)?test[^a-z_]|bench[^a-z_])"))

(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @prototype
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @class
(union_item name: (_) @name) @class
(enum_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(const_item name: (_) @name (#not-eq? @name "_")) @constant
(static_item name: (_) @name) @constant
(mod_item name: (_) @name body: (_)) @module

(impl_item
  type: [
    (type_identifier) @name
    (scoped_type_identifier name: (_) @name)
    (generic_type type: [(type_identifier) @name (scoped_type_identifier name: (_) @name)])
    (reference_type type: [(type_identifier) @name (primitive_type) @name (generic_type type: (_) @name)])
    (dynamic_type trait: (_) @name)
    (primitive_type) @name
    (array_type) @name
    (tuple_type) @name
    (unit_type) @name
  ]) @extension

; The grammar leaves a macro's body as tokens, though it often holds plain items.
(macro_invocation
  (token_tree . "{") @reparse
  (#match? @reparse "(fn|struct|enum|trait|type|const|static|macro_rules!) [A-Za-z_]"))

; == References ==
; module-separator: ::
; module-words: crate super self
; index-files: mod lib main
; root-files: lib main
; manifest: Cargo.toml ^name\s*=\s*"([^"]+)
; self: self Self
; wrappers: Box Rc Arc Pin Option Result Cow Ref RefMut MutexGuard

(identifier) @use
(type_identifier) @use.type
(field_expression field: (field_identifier) @member)
(scoped_identifier name: (_) @member)
(scoped_type_identifier name: (_) @member)
(token_tree ["." "::"] . (identifier) @member)
(macro_invocation macro: (identifier) @use.call)
(lifetime (identifier) @label)
(impl_item trait: (_) @base)
(trait_item bounds: (_) @base)

(closure_expression) @block
(function_item name: (_) @local return_type: (_) @annotation)
(function_signature_item name: (_) @local return_type: (_) @annotation)
(type_item name: (_) @local type: (_) @annotation)
(parameter pattern: (identifier) @local type: (_) @annotation)
(let_declaration pattern: (identifier) @local type: (_)? @annotation value: (_)? @value)
(for_expression pattern: (identifier) @local value: (_) @items)
(field_declaration name: (_) @field type: (_) @annotation)
(enum_variant name: (_) @local)
(closure_parameters (identifier) @local)
(tuple_pattern (identifier) @local)
(tuple_struct_pattern "(" (identifier) @local)
(shorthand_field_identifier) @local
(type_parameter name: (_) @local bounds: (_)? @annotation)
(mod_item name: (_) @label !body)

(use_declaration) @import
(use_declaration argument: (scoped_identifier) @alias)
(use_list [(identifier) (scoped_identifier)] @alias)
(use_as_clause path: (_) @value alias: (identifier) @alias)
(use_wildcard (_) @wildcard)
(scoped_use_list path: (_) @receiver list: (use_list (_) @member))
(scoped_use_list path: (_) @alias list: (use_list (self)))
