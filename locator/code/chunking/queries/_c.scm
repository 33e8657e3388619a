; What C and C++ share.
; inherits: _preprocessor

; Macros in capitals that stand alone on a line, or before a declaration as export and inline markers do, and pragmas.
; blank: (?<=[;}/\n]\n)[A-Z][A-Z0-9]*_[A-Z0-9_]+$(?!\n\s*[}=,)])
; blank: [A-Z](?<![\w][A-Z])(?<!define [A-Z])[A-Z0-9_]{0,40}(?:_API|EXPORT|EXTERN|INLINE|CONSTEXPR\d*|CONSTEVAL|NODISCARD|NORETURN|NOEXCEPT|DEPRECATED|UNUSED)(?=\s+[A-Za-z_~{#])
; blank: \n[ \t]*[A-Z_]*(?:PRAGMA|WARNING|DIAGNOSTIC)[A-Z_]*\(.*\)$
; A macro around a signature: `UNUSED(static void f(int x)) {`.
; blank: \n[A-Z][A-Z_]+\((?P<keep>\w+[ *][\w *]{1,80}\([^(){};]*\))\)(?= ?[{;])

(comment) @comment

(function_definition
  declarator: [
    (function_declarator declarator: (identifier) @name)
    (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))
    (pointer_declarator declarator: (pointer_declarator declarator: (function_declarator declarator: (identifier) @name)))
  ]) @function
(declaration
  declarator: [
    (function_declarator declarator: (identifier) @name)
    (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))
  ]) @prototype
(preproc_function_def name: (_) @name) @function
(preproc_def name: (_) @name value: (_)) @constant

(type_definition
  type: [(struct_specifier name: (_)? @name body: (_)) (union_specifier name: (_)? @name body: (_))]
  declarator: (type_identifier) @name) @class
(type_definition type: (enum_specifier name: (_) @name body: (_)) declarator: (type_identifier) @name) @type
(type_definition
  declarator: [
    (type_identifier) @name
    (pointer_declarator declarator: (type_identifier) @name)
    (function_declarator declarator: (parenthesized_declarator (pointer_declarator declarator: (_) @name)))
  ]) @type
(struct_specifier name: (_) @path body: (_)) @class
(union_specifier name: (_) @path body: (_)) @class
(enum_specifier name: (_) @path body: (_)) @type

(declaration
  declarator: (init_declarator
    declarator: [
      (identifier) @name
      (array_declarator declarator: (identifier) @name)
      (pointer_declarator declarator: [(identifier) @name (array_declarator declarator: (identifier) @name)])
    ])) @constant

; == References ==
; family: c
; shared-by: project
; headers: .h .hh .hpp .hxx .inl .inc

(identifier) @use
(type_identifier) @use.type
(preproc_arg) @use.words
(field_expression field: (_) @member)
(storage_class_specifier "static") @private
(preproc_params (identifier) @local)
