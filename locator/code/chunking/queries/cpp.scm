; inherits: _c

(template_declaration parameters: (_) @prefix)
(template_declaration (requires_clause) @prefix)

(namespace_definition name: (_) @path) @namespace
(class_specifier name: (_) @path body: (_)) @class
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type

(function_definition
  !type
  declarator: (function_declarator
    declarator: (identifier) @_macro
    parameters: (parameter_list . (_) @owner . (_) @name .))
  (#match? @_macro "^(TYPED_)?TEST")) @function
(function_definition
  declarator: [
    (function_declarator declarator: (qualified_identifier) @path)
    (_ (function_declarator declarator: (qualified_identifier) @path))
  ]) @method
(function_definition
  declarator: [
    (function_declarator declarator: (_) @path)
    (_ (function_declarator declarator: (_) @path))
  ]) @function
(function_definition declarator: (operator_cast type: (_) @name)) @function
(declaration declarator: (function_declarator declarator: [(destructor_name) (operator_name)] @name)) @prototype
(field_declaration
  declarator: [
    (function_declarator declarator: [(field_identifier) (operator_name)] @name)
    (_ (function_declarator declarator: [(field_identifier) (operator_name)] @name))
  ]) @prototype

; == References ==
; traits: implicit-self overloads
; self: this
; wrappers: unique_ptr shared_ptr optional
; untyped: auto

(namespace_identifier) @use
(qualified_identifier scope: (_) name: (_) @member)
(base_class_clause) @base

(lambda_expression) @block
(parameter_declaration type: (_) @annotation declarator: [(identifier) @local (_ (identifier) @local)])
(optional_parameter_declaration type: (_) @annotation declarator: [(identifier) @local (_ (identifier) @local)])
(for_range_loop type: (_) @annotation declarator: [(identifier) @local (_ (identifier) @local)] right: (_) @items)
(declaration
  type: (_) @annotation
  declarator: [(identifier) @local (pointer_declarator declarator: (identifier) @local)])
(declaration
  type: (_) @annotation
  declarator: (init_declarator declarator: [(identifier) @local (_ (identifier) @local)] value: (_) @value))
(field_declaration
  type: (_) @annotation
  declarator: [(field_identifier) @local (_ [(field_identifier) @local (_ (field_identifier) @local)])])
(function_definition type: (_) @annotation declarator: (_ declarator: [(identifier) (field_identifier)] @local))
(alias_declaration name: (_) @local type: (_) @annotation)
(type_parameter_declaration (type_identifier) @local)

(using_declaration) @import
(using_declaration "namespace" (_) @wildcard)
((using_declaration (qualified_identifier) @alias) @_using (#not-match? @_using "^using +namespace"))
