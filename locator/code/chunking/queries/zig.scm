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
