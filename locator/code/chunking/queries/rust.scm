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
