(comment) @comment
(decorator) @prefix

(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(type_alias_statement . (type [(identifier) @name (generic_type . (identifier) @name)])) @type
(module (assignment left: (identifier) @name right: (lambda)) @function)
(module (assignment left: (identifier) @name right: (_)) @constant (#not-match? @name "^__"))

(function_definition body: (block . (string (string_content) @doc)))
(class_definition body: (block . (string (string_content) @doc)))

; == References ==
; family: python
; traits: hoists
; module-separator: .
; index-files: __init__
; self: self cls Self
; super: super
; constructors: __init__ __new__ __post_init__
; wrappers: Optional Union Type type Final ClassVar Annotated Awaitable
; untyped: Any object Callable

(identifier) @use
(attribute attribute: (_) @member)
(keyword_argument name: (_) @label)
(class_definition superclasses: (_) @base)

; Types in quotes.
[(typed_parameter type: (type (string (string_content) @use.words)))
 (typed_default_parameter type: (type (string (string_content) @use.words)))
 (assignment type: (type (string (string_content) @use.words)))
 (function_definition return_type: (type (string (string_content) @use.words)))]
([(generic_type (identifier) @_generic (type_parameter (type (string (string_content) @use.words))))
  (type (subscript value: (_) @_generic subscript: (string (string_content) @use.words)))]
  (#not-match? @_generic "Literal|Annotated"))
(call function: (_) @_cast arguments: (argument_list . (string (string_content) @use.words)) (#match? @_cast "^(t[.]|typing[.])?cast$"))

[(lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @block
(function_definition name: (_) @local return_type: (_) @annotation)
(decorated_definition (decorator) @_decorator definition: (_ name: (_) @getter) (#match? @_decorator "property|[.]setter"))
(parameters (identifier) @local)
(lambda_parameters (identifier) @local)
(list_splat_pattern (identifier) @local)
(dictionary_splat_pattern (identifier) @local)
(typed_parameter . (identifier) @local type: (_) @annotation)
(typed_default_parameter name: (_) @local type: (_) @annotation)
(default_parameter name: (_) @local)
(assignment left: (identifier) @local type: (_) @annotation)
(assignment left: (identifier) @local !type right: (_) @value)
(assignment left: (attribute attribute: (_) @field) type: (_) @annotation)
(assignment left: (attribute attribute: (_) @field) !type right: (_) @value)
(named_expression name: (_) @local value: (_) @value)
(as_pattern . (_) @value alias: (_ (identifier) @local))
(for_statement left: (identifier) @local right: (_) @items)
(for_in_clause left: (identifier) @local right: (_) @items)
(pattern_list (identifier) @local)
(tuple_pattern (identifier) @local)

[(import_statement) (import_from_statement)] @import
(import_statement name: (dotted_name . (identifier) @alias @source))
(import_statement name: (aliased_import name: (_) @source alias: (_) @alias))
(import_from_statement module_name: (_) @label)
(import_from_statement module_name: (_) @source name: (dotted_name) @member @alias)
(import_from_statement module_name: (_) @source name: (aliased_import name: (_) @member alias: (_) @alias))
(import_from_statement module_name: (_) @source (wildcard_import) @wildcard)
