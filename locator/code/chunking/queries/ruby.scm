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
