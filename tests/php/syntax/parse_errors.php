<?php
foreach ([
    'foo(1 2);', 'class A { public 1 }', 'function f((A&B) $a) {}', 'use A\{B 1', '"$a[ ]";', "<<<A\nfoo", '1 "a$b"',
    'if (1): ', "[\n(]", 'unset($a 1', 'final function', '(real) 1;', '"\u{110000}";', "\x01",
    'class A { abstract final function f(); }', '{ __halt_compiler(); }', "<<<A\n\t a\n \tA;",
] as $code) {
    try {
        eval($code);
    } catch (CompileError $error) {
        echo $error::class, ' on ', $error->getLine(), ': ', $error->getMessage(), "\n";
    }
}
