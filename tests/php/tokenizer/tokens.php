<?php
$code = <<<'CODE'
a<?php /** d */ namespace\A\b::class; yield /* c */ from (  INT ) 0x1F 1e3 99999999999999999999 &$r & X;
enum E {} enum extends private(set) $o->class?->list "$a[0] $b->c ${d} {$e}" `x` b'y' # z ?>
<?= <<<T
  $v
  T; __halt_compiler(); rest
CODE;
foreach (token_get_all($code) as $token) {
    echo is_array($token) ? token_name($token[0]) . "@$token[2] " . addcslashes($token[1], "\n") : $token, "\n";
}

class Word extends PhpToken {}
foreach (Word::tokenize('<?php A::list();', TOKEN_PARSE) as $token) {
    echo $token::class, " {$token->getTokenName()} $token->pos [$token] ";
    echo (int) $token->is([T_STRING, '(']), (int) $token->isIgnorable(), "\n";
}
echo token_name(T_PAAMAYIM_NEKUDOTAYIM), ' ', token_name(-1), "\n";
highlight_string("<b><?php if (\$a < 1) echo \"x\$b\"; // &\n?>");
