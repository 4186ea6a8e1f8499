<?php
// A run of concatenations is one allocation, and short strings are compared and switched on by whole words.
function row($text, $n, $other) {
    $line = "<$text|$n|$other>";
    $line .= "[$line:$n]";
    $line .= $line . $text;
    $text = $text . $n . $text . '!';
    return strtoupper($text) . $other . $n . $line;
}
function kind($word) {
    switch ($word) { case '': return 0; case 'a': return 1; case "a\0": return 2; case 'abcdefg': return 3; }
    return match ($word) { 'ab' => 4, "\0" => 5, "\0ab" => 6, default => 7 };
}
function same($left, $right) {
    return (int) ($left === $right) . (int) ($left === 'abcdefgh') . (int) ($left === 'abcdefghijk') . (int) ($left === 'ab');
}
$letters = 'abcdefghijklmnopqrstuvwxyz';
$others = [1, -25, null, true, 2.5, PHP_INT_MIN, 'text', 123456789012];
for ($n = 0; $n < 26; $n++) {
    $text = substr($letters, 0, $n);
    echo crc32(row($text, $n * 7919, $others[$n < 10 ? 0 : $n % 8])), ' ', kind($text), kind("$text\0"), kind("\0$text"), ' ';
    for ($changed = 0; $changed <= $n; $changed++) echo same($text, $changed < $n ? substr_replace($text, '_', $changed, 1) : strrev(strrev($text))), ',';
    echo "\n";
}
