<?php
// A search may be ruled out by the bytes that a match can start with, and named groups are laid out from a blank.

$patterns = [
    '/^a/', '/^a/i', '/^a/m', '/a/A', '/^[b-d]/', '/^\s*x/', '/^a?/', '/a|^$/', '/(?<=a)b/', '/\Gb/', '/a\Kb/', '/^k/iu', '/s/iu',
    '/^[k]/iu', '/é/iu', '/^\w/u', '/^[^a]/u', '/(?=b)/', '/.*b/s', '/(?i:a)b/', '/(*MARK:m)a|b/', '/\b/', '/^(?:a|)b?/', '/^(?!a)/',
];
$subjects = ['', 'a', 'A', 'ab', 'Ab', 'ba', " \tx", "c\na", "\u{212A}", "\u{17F}", 'É', "\xFF", str_repeat('-', 17) . 'ab'];
foreach ($patterns as $pattern) {
    echo $pattern;
    foreach ($subjects as $subject) {
        $counts = [preg_match($pattern, $subject), preg_match($pattern, $subject, $_, 0, 1), preg_match_all($pattern, $subject)];
        echo ' ', implode(array_map(fn ($count) => $count === false ? '-' : $count, $counts));
    }
    echo "\n";
}

$lexer = '/' . implode('|', array_map(fn ($number) => "(?<t$number>$number;)", range(10, 50))) . '/';
foreach (['/(?<a>a)(b)?(?<c>c)?/', '/(?<x>a)|(?<x>b)/J', '/(?<a>a)(*MARK:m)/', $lexer] as $pattern) {
    foreach (['a', 'abc', 'b', 'ac', '12;', '50;', 'a'] as $subject) {
        foreach ([0, PREG_OFFSET_CAPTURE, PREG_UNMATCHED_AS_NULL] as $flags) {
            preg_match($pattern, $subject, $groups, $flags);
            $groups[] = 'next';
            echo count($groups) > 12 ? md5(json_encode($groups)) : json_encode($groups), ' ';
        }
        echo "\n";
    }
}
