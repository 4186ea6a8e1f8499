//! The kinds of token, numbered as PHP numbers them.

macro_rules! token_kinds {
    (
        characters { $($character:ident = $byte:literal $spelling:literal,)* }
        named { $($kind:ident = $id:literal $constant:literal $description:literal,)* }
    ) => {
        /// The discriminant is the id that `token_get_all` reports.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[repr(u16)]
        pub enum TokenKind {
            End = 0,
            $($character = $byte as u16,)*
            $($kind = $id,)*
        }

        impl TokenKind {
            /// Every kind that has a `T_*` constant, in the order of their ids.
            pub const NAMED: &[TokenKind] = &[$(TokenKind::$kind,)*];

            pub(crate) const CHARACTERS: &[TokenKind] = &[$(TokenKind::$character,)*];

            /// The name of the `T_*` constant. Tokens of one character have none.
            pub const fn constant_name(self) -> Option<&'static str> {
                match self {
                    $(TokenKind::$kind => Some($constant),)*
                    _ => None,
                }
            }

            /// The token's spelling if it has only one, and otherwise what a syntax error calls it.
            pub const fn description(self) -> &'static str {
                match self {
                    TokenKind::End => "end of file",
                    $(TokenKind::$character => $spelling,)*
                    $(TokenKind::$kind => $description,)*
                }
            }

            #[inline]
            pub(crate) fn of_character(byte: u8) -> Option<TokenKind> {
                static KINDS: [Option<TokenKind>; 128] = {
                    let mut kinds = [None; 128];
                    $(kinds[$byte as usize] = Some(TokenKind::$character);)*
                    kinds
                };
                *KINDS.get(usize::from(byte))?
            }
        }
    };
}

/// `$function($kind)`, from a table that is worked out beforehand: a `match` on so many kinds is a long run of branches.
macro_rules! by_table {
    ($function:ident($kind:expr) -> $answer:ty) => {{
        use $crate::TokenKind as Kind;
        static TABLE: [$answer; Kind::NAMED[Kind::NAMED.len() - 1] as usize + 1] = {
            let (mut table, mut index) = ([$function(Kind::End); _], 0);
            while index < Kind::CHARACTERS.len() + Kind::NAMED.len() {
                let kind = match index.checked_sub(Kind::CHARACTERS.len()) {
                    Some(named) => Kind::NAMED[named],
                    None => Kind::CHARACTERS[index],
                };
                table[kind as usize] = $function(kind);
                index += 1;
            }
            table
        };
        TABLE[$kind as usize]
    }};
}
pub(crate) use by_table;

token_kinds! {
    characters {
        Bang = b'!' "!",
        DoubleQuote = b'"' "\"",
        Dollar = b'$' "$",
        Percent = b'%' "%",
        BareAmpersand = b'&' "&",
        OpenParen = b'(' "(",
        CloseParen = b')' ")",
        Star = b'*' "*",
        Plus = b'+' "+",
        Comma = b',' ",",
        Minus = b'-' "-",
        Dot = b'.' ".",
        Slash = b'/' "/",
        Colon = b':' ":",
        Semicolon = b';' ";",
        Less = b'<' "<",
        Assign = b'=' "=",
        Greater = b'>' ">",
        Question = b'?' "?",
        At = b'@' "@",
        OpenBracket = b'[' "[",
        CloseBracket = b']' "]",
        Caret = b'^' "^",
        Backtick = b'`' "`",
        OpenBrace = b'{' "{",
        Bar = b'|' "|",
        CloseBrace = b'}' "}",
        Tilde = b'~' "~",
    }
    named {
        Integer = 260 "T_LNUMBER" "integer",
        Float = 261 "T_DNUMBER" "floating-point number",
        Identifier = 262 "T_STRING" "identifier",
        FullyQualifiedName = 263 "T_NAME_FULLY_QUALIFIED" "fully qualified name",
        RelativeName = 264 "T_NAME_RELATIVE" "namespace-relative name",
        QualifiedName = 265 "T_NAME_QUALIFIED" "namespaced name",
        Variable = 266 "T_VARIABLE" "variable",
        InlineHtml = 267 "T_INLINE_HTML" "T_INLINE_HTML",
        StringContent = 268 "T_ENCAPSED_AND_WHITESPACE" "string content",
        QuotedString = 269 "T_CONSTANT_ENCAPSED_STRING" "quoted string",
        VariableName = 270 "T_STRING_VARNAME" "variable name",
        OffsetNumber = 271 "T_NUM_STRING" "number",
        Include = 272 "T_INCLUDE" "include",
        IncludeOnce = 273 "T_INCLUDE_ONCE" "include_once",
        Eval = 274 "T_EVAL" "eval",
        Require = 275 "T_REQUIRE" "require",
        RequireOnce = 276 "T_REQUIRE_ONCE" "require_once",
        Or = 277 "T_LOGICAL_OR" "or",
        Xor = 278 "T_LOGICAL_XOR" "xor",
        And = 279 "T_LOGICAL_AND" "and",
        Print = 280 "T_PRINT" "print",
        Yield = 281 "T_YIELD" "yield",
        YieldFrom = 282 "T_YIELD_FROM" "yield from",
        Instanceof = 283 "T_INSTANCEOF" "instanceof",
        New = 284 "T_NEW" "new",
        Clone = 285 "T_CLONE" "clone",
        Exit = 286 "T_EXIT" "exit",
        If = 287 "T_IF" "if",
        Elseif = 288 "T_ELSEIF" "elseif",
        Else = 289 "T_ELSE" "else",
        Endif = 290 "T_ENDIF" "endif",
        Echo = 291 "T_ECHO" "echo",
        Do = 292 "T_DO" "do",
        While = 293 "T_WHILE" "while",
        Endwhile = 294 "T_ENDWHILE" "endwhile",
        For = 295 "T_FOR" "for",
        Endfor = 296 "T_ENDFOR" "endfor",
        Foreach = 297 "T_FOREACH" "foreach",
        Endforeach = 298 "T_ENDFOREACH" "endforeach",
        Declare = 299 "T_DECLARE" "declare",
        Enddeclare = 300 "T_ENDDECLARE" "enddeclare",
        As = 301 "T_AS" "as",
        Switch = 302 "T_SWITCH" "switch",
        Endswitch = 303 "T_ENDSWITCH" "endswitch",
        Case = 304 "T_CASE" "case",
        Default = 305 "T_DEFAULT" "default",
        Match = 306 "T_MATCH" "match",
        Break = 307 "T_BREAK" "break",
        Continue = 308 "T_CONTINUE" "continue",
        Goto = 309 "T_GOTO" "goto",
        Function = 310 "T_FUNCTION" "function",
        Fn = 311 "T_FN" "fn",
        Const = 312 "T_CONST" "const",
        Return = 313 "T_RETURN" "return",
        Try = 314 "T_TRY" "try",
        Catch = 315 "T_CATCH" "catch",
        Finally = 316 "T_FINALLY" "finally",
        Throw = 317 "T_THROW" "throw",
        Use = 318 "T_USE" "use",
        Insteadof = 319 "T_INSTEADOF" "insteadof",
        Global = 320 "T_GLOBAL" "global",
        Static = 321 "T_STATIC" "static",
        Abstract = 322 "T_ABSTRACT" "abstract",
        Final = 323 "T_FINAL" "final",
        Private = 324 "T_PRIVATE" "private",
        Protected = 325 "T_PROTECTED" "protected",
        Public = 326 "T_PUBLIC" "public",
        PrivateSet = 327 "T_PRIVATE_SET" "private(set)",
        ProtectedSet = 328 "T_PROTECTED_SET" "protected(set)",
        PublicSet = 329 "T_PUBLIC_SET" "public(set)",
        Readonly = 330 "T_READONLY" "readonly",
        Var = 331 "T_VAR" "var",
        Unset = 332 "T_UNSET" "unset",
        Isset = 333 "T_ISSET" "isset",
        Empty = 334 "T_EMPTY" "empty",
        HaltCompiler = 335 "T_HALT_COMPILER" "__halt_compiler",
        Class = 336 "T_CLASS" "class",
        Trait = 337 "T_TRAIT" "trait",
        Interface = 338 "T_INTERFACE" "interface",
        Enum = 339 "T_ENUM" "enum",
        Extends = 340 "T_EXTENDS" "extends",
        Implements = 341 "T_IMPLEMENTS" "implements",
        Namespace = 342 "T_NAMESPACE" "namespace",
        List = 343 "T_LIST" "list",
        Array = 344 "T_ARRAY" "array",
        Callable = 345 "T_CALLABLE" "callable",
        MagicLine = 346 "T_LINE" "__LINE__",
        MagicFile = 347 "T_FILE" "__FILE__",
        MagicDir = 348 "T_DIR" "__DIR__",
        MagicClass = 349 "T_CLASS_C" "__CLASS__",
        MagicTrait = 350 "T_TRAIT_C" "__TRAIT__",
        MagicMethod = 351 "T_METHOD_C" "__METHOD__",
        MagicFunction = 352 "T_FUNC_C" "__FUNCTION__",
        MagicProperty = 353 "T_PROPERTY_C" "__PROPERTY__",
        MagicNamespace = 354 "T_NS_C" "__NAMESPACE__",
        Attribute = 355 "T_ATTRIBUTE" "#[",
        PlusAssign = 356 "T_PLUS_EQUAL" "+=",
        MinusAssign = 357 "T_MINUS_EQUAL" "-=",
        StarAssign = 358 "T_MUL_EQUAL" "*=",
        SlashAssign = 359 "T_DIV_EQUAL" "/=",
        DotAssign = 360 "T_CONCAT_EQUAL" ".=",
        PercentAssign = 361 "T_MOD_EQUAL" "%=",
        AmpersandAssign = 362 "T_AND_EQUAL" "&=",
        BarAssign = 363 "T_OR_EQUAL" "|=",
        CaretAssign = 364 "T_XOR_EQUAL" "^=",
        ShiftLeftAssign = 365 "T_SL_EQUAL" "<<=",
        ShiftRightAssign = 366 "T_SR_EQUAL" ">>=",
        CoalesceAssign = 367 "T_COALESCE_EQUAL" "??=",
        BooleanOr = 368 "T_BOOLEAN_OR" "||",
        BooleanAnd = 369 "T_BOOLEAN_AND" "&&",
        Equal = 370 "T_IS_EQUAL" "==",
        NotEqual = 371 "T_IS_NOT_EQUAL" "!=",
        Identical = 372 "T_IS_IDENTICAL" "===",
        NotIdentical = 373 "T_IS_NOT_IDENTICAL" "!==",
        LessOrEqual = 374 "T_IS_SMALLER_OR_EQUAL" "<=",
        GreaterOrEqual = 375 "T_IS_GREATER_OR_EQUAL" ">=",
        Spaceship = 376 "T_SPACESHIP" "<=>",
        ShiftLeft = 377 "T_SL" "<<",
        ShiftRight = 378 "T_SR" ">>",
        Increment = 379 "T_INC" "++",
        Decrement = 380 "T_DEC" "--",
        IntCast = 381 "T_INT_CAST" "(int)",
        FloatCast = 382 "T_DOUBLE_CAST" "(float)",
        StringCast = 383 "T_STRING_CAST" "(string)",
        ArrayCast = 384 "T_ARRAY_CAST" "(array)",
        ObjectCast = 385 "T_OBJECT_CAST" "(object)",
        BoolCast = 386 "T_BOOL_CAST" "(bool)",
        UnsetCast = 387 "T_UNSET_CAST" "(unset)",
        VoidCast = 388 "T_VOID_CAST" "(void)",
        Arrow = 389 "T_OBJECT_OPERATOR" "->",
        NullsafeArrow = 390 "T_NULLSAFE_OBJECT_OPERATOR" "?->",
        DoubleArrow = 391 "T_DOUBLE_ARROW" "=>",
        Comment = 392 "T_COMMENT" "comment",
        DocComment = 393 "T_DOC_COMMENT" "doc comment",
        OpenTag = 394 "T_OPEN_TAG" "open tag",
        OpenTagWithEcho = 395 "T_OPEN_TAG_WITH_ECHO" "<?=",
        CloseTag = 396 "T_CLOSE_TAG" "?>",
        Whitespace = 397 "T_WHITESPACE" "whitespace",
        HeredocStart = 398 "T_START_HEREDOC" "heredoc start",
        HeredocEnd = 399 "T_END_HEREDOC" "heredoc end",
        DollarOpenBrace = 400 "T_DOLLAR_OPEN_CURLY_BRACES" "${",
        InterpolationBrace = 401 "T_CURLY_OPEN" "{$",
        DoubleColon = 402 "T_DOUBLE_COLON" "::",
        Backslash = 403 "T_NS_SEPARATOR" "\\",
        Ellipsis = 404 "T_ELLIPSIS" "...",
        Coalesce = 405 "T_COALESCE" "??",
        Power = 406 "T_POW" "**",
        PowerAssign = 407 "T_POW_EQUAL" "**=",
        Pipe = 408 "T_PIPE" "|>",
        AmpersandBeforeVariable = 409 "T_AMPERSAND_FOLLOWED_BY_VAR_OR_VARARG" "&",
        Ampersand = 410 "T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG" "&",
        BadCharacter = 411 "T_BAD_CHARACTER" "invalid character",
    }
}

impl TokenKind {
    pub const fn id(self) -> u16 {
        self as u16
    }

    /// Whether this is a keyword that may still name a member or an argument.
    pub(crate) fn is_semi_reserved(self) -> bool {
        use TokenKind::*;
        (Include..=MagicNamespace).contains(&self)
            && !matches!(self, YieldFrom | HaltCompiler | PrivateSet | ProtectedSet | PublicSet)
    }

    pub(crate) fn is_name(self) -> bool {
        (TokenKind::Identifier..=TokenKind::QualifiedName).contains(&self)
    }

    /// Whether the grammar ignores this token.
    pub fn is_trivia(self) -> bool {
        matches!(self, TokenKind::Whitespace | TokenKind::Comment | TokenKind::DocComment | TokenKind::OpenTag)
    }
}

/// A token: its kind, its byte range in the source, and the line it starts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
    pub line: u32,
}

impl Token {
    #[inline]
    pub fn text<'s>(&self, source: &'s [u8]) -> &'s [u8] {
        &source[self.start as usize..self.end as usize]
    }
}
