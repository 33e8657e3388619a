(comment) @comment
((call method: (identifier) @_sig block: (_)) @prefix (#eq? @_sig "sig"))

(module name: (_) @path) @namespace
(class name: (_) @path) @class
(program (method name: (_) @name) @function)
(method name: (_) @name) @method
(singleton_method name: (_) @name) @method
(assignment left: (constant) @name) @constant

(call
  method: (identifier) @_runner
  arguments: (argument_list . [(string) (constant) (scope_resolution)] @name)
  block: (_)
  (#any-of? @_runner "describe" "context" "it" "test")) @scope

; == References ==
; shared-by: project
; traits: implicit-self bare-calls hoists
; word: @{0,2}[\w\x80-\xff]+(?:[?!](?!=))?
; self: self
; constructors: initialize
; makers: new

[(identifier) (constant) (instance_variable)] @use
(call receiver: (_) method: (_) @member)
(scope_resolution scope: (_) name: (_) @member)
(superclass) @base
(call
  !receiver
  method: (identifier) @_mixin
  arguments: (_) @base
  (#any-of? @_mixin "include" "extend" "prepend"))

[(block) (do_block) (lambda)] @block
(method_parameters (identifier) @local)
(block_parameters (identifier) @local)
(lambda_parameters (identifier) @local)
(left_assignment_list (identifier) @local)
(optional_parameter name: (_) @local)
(keyword_parameter name: (_) @local)
(splat_parameter name: (_) @local)
(block_parameter name: (_) @local)
(assignment left: [(identifier) (constant)] @local right: (_) @value)
(assignment left: (instance_variable) @field right: (_) @value)
