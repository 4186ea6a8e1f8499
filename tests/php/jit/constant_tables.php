<?php
// Keys that constant tables have and lack, before and after a copy is changed; and floats compared with strings.
const WORDS = ['a' => 1, 'bb' => 2, 'ccc' => 3, 7 => 4, 'e' => null, 'ff' => 6, '' => 7, 'h' => 8, '09' => 9, 'jj' => 10];
function look(array $table, string $key) { return (int) isset($table[$key]) . ($table[$key] ?? '-') . (int) array_key_exists($key, $table); }
$copy = WORDS;
for ($round = 0; $round < 4; $round++) {
    foreach (['a', 'b', 'c', '7', 'e', '', '09', '9', 'j', 'new'] as $key) {
        echo look(WORDS, $key), look($copy, str_repeat($key, 1 + $round % 2)), ' ';
    }
    $copy['new'] = $round;
    unset($copy['a']);
    echo "\n";
}

function order(float $number, string $text) { return ($number <=> $text) . ($text <=> $number) . (int) ($number < $text) . (int) ($text <= $number) . (int) ($text == $number); }
foreach ([1.5, 2.0, NAN, INF, -0.0] as $number) {
    foreach (['1.5', ' 2', '2 apples', '', 'NAN', 'INF', '0', '1e999'] as $text) { echo order($number, $text), ' '; }
    echo "\n";
}
