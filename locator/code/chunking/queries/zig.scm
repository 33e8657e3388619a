(line_comment) @comment
(doc_comment) @comment

(Decl (FnProto function: (_) @name)) @function
(TestDecl [(STRINGLITERALSINGLE) (IDENTIFIER)] @name) @function @test
(TestDecl) @test

(VarDecl
  variable_type_function: (_) @name
  (ErrorUnionExpr (SuffixExpr . (ContainerDecl (ContainerDeclType ["struct" "union" "opaque"]))))) @class
(VarDecl variable_type_function: (_) @name (ErrorUnionExpr (SuffixExpr . [(ContainerDecl) (ErrorSetDecl)]))) @type
(Decl (VarDecl variable_type_function: (_) @name) @_declaration (#not-match? @_declaration "= *@import")) @constant

; == References ==
; traits: implicit-self hoists
; self: Self
; untyped: anytype

(SuffixExpr (IDENTIFIER) @use)
(FieldOrFnCall (IDENTIFIER) @member)

(FnProto function: (_) @local (ErrorUnionExpr) @annotation)
(ParamDecl parameter: (_) @local (ParamType) @annotation)
(ContainerField field_member: (_) @field . (_) @annotation)
(VarDecl variable_type_function: (_) @local ":" . (_) @annotation)
(VarDecl variable_type_function: (_) @local "=" . (_) @value)
(Payload (IDENTIFIER) @local)
(PtrPayload (IDENTIFIER) @local)

(SuffixExpr (BUILTINIDENTIFIER) @_builtin . (FnCallArguments (_) @source) @import (#eq? @_builtin "@import"))
