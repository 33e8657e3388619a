; What JavaScript, TypeScript and TSX share.
; implicit-owners: prototype exports module this window globalThis

(comment) @comment
(decorator) @prefix

(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(method_definition name: (_) @name) @method

(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(pair key: [(property_identifier) (string)] @name value: [(function_expression) (arrow_function body: (statement_block))]) @method

(assignment_expression
  left: (member_expression object: (member_expression property: (_) @_prototype)) @path
  right: [(arrow_function) (function_expression) (generator_function)]
  (#eq? @_prototype "prototype")) @method
(assignment_expression
  left: [(member_expression) (identifier)] @path
  right: [(arrow_function) (function_expression) (generator_function)]
  (#not-eq? @path "module.exports")) @function
(assignment_expression
  left: (_) @_exports
  right: [(function_expression name: (_) @name) @function (class name: (_) @name) @class]
  (#eq? @_exports "module.exports"))
(return_statement (function_expression name: (_) @name) @function)

; A wrapped function, as in `memo(() => {...})`.
(export_statement
  (_ (variable_declarator
    name: (identifier) @name
    value: (call_expression arguments: (arguments [(arrow_function body: (statement_block)) (function_expression)]))) @function))
(export_statement (_ (variable_declarator name: (identifier) @name value: (_)) @constant))
(program
  [(lexical_declaration (variable_declarator name: (identifier) @name value: (_) @_value) @constant)
   (variable_declaration (variable_declarator name: (identifier) @name value: (_) @_value) @constant)]
  (#not-match? @_value "^(require[(]|await import[(]|[A-Za-z_]+[.][A-Za-z_.]+$)"))
(program
  (expression_statement (assignment_expression left: (member_expression) @path right: (_) @_value) @constant)
  (#match? @path "^(module[.])?exports[.]")
  (#not-match? @_value "^(require[(]|[A-Za-z_.]+$)"))

(expression_statement
  (call_expression
    function: (_) @_runner
    arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)]))
  (#match? @_runner "^(describe|context|suite|it|test)([.][a-z]+)?$")) @scope

; == References ==
; family: ecma
; traits: hoists scripts open-objects
; index-files: index
; manifest: package.json "name"\s*:\s*"([^"]+)
; self: this
; own-module: exports
; super: super
; constructors: constructor

[(identifier) (shorthand_property_identifier)] @use
(member_expression property: (_) @member)

[(arrow_function) (function_expression)] @block
(variable_declarator name: (identifier) @local value: (_)? @value)
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @member @alias) value: (_) @receiver)
(variable_declarator
  name: (object_pattern (pair_pattern key: (_) @member value: (identifier) @alias))
  value: (_) @receiver)
(shorthand_property_identifier_pattern) @local
(method_definition ["get" "set"] name: (_) @getter)
(function_expression name: (_) @label)
(pair_pattern value: (identifier) @local)
(array_pattern (identifier) @local)
(rest_pattern (identifier) @local)
(arrow_function parameter: (_) @local)
(catch_clause parameter: (identifier) @local)
(for_in_statement left: (identifier) @local right: (_) @items)
(assignment_expression left: (member_expression object: (this) property: (_) @field) right: (_) @value)

(import_statement) @import @private
(import_statement (import_clause [(identifier) @alias (namespace_import (_) @alias)]) source: (_) @source)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @member alias: (_)? @alias)))
  source: (_) @source)
(export_statement (export_clause (export_specifier name: (_) @member alias: (_)? @alias)) source: (_) @source)
(export_statement (export_clause) @import)
(export_specifier name: (_) @value alias: (_) @alias)
(export_specifier name: (_) @value @alias !alias)
(export_statement (namespace_export (_) @alias) source: (_) @source)
(export_statement "*" @wildcard source: (_) @source)
(export_statement "default" [value: (_) @default declaration: (_ name: (_) @default)])
(call_expression function: (identifier) @_require arguments: (arguments (string) @source) (#eq? @_require "require")) @import
(variable_declarator
  name: (identifier) @alias @use.words
  value: (call_expression function: (identifier) @_require arguments: (arguments (string) @source))
  (#eq? @_require "require")) @import
(call_expression function: (import) arguments: (arguments (string) @source)) @import
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @alias)
  right: (identifier) @value
  (#match? @_exports "^(module[.])?exports$"))
(assignment_expression left: (member_expression) @_exports right: (_) @default (#eq? @_exports "module.exports"))
