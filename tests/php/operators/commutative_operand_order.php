<?php
function same($value) { return $value; }
$number = 1;
$list = [];
$nested = [[]];
$cases = [
    fn () => [] * $number,
    fn () => $nested[0] * $number,
    fn () => same($list) & $number,
    fn () => $nested[0] | same(1),
    fn () => same($list) ^ ($number + 1),
    fn () => 2 * $list,
    fn () => 2 - $list,
    fn () => [] + $number,
    fn () => ($number + 1) * new stdClass,
];
foreach ($cases as $case) {
    try {
        $case();
    } catch (TypeError $error) {
        echo $error->getMessage(), "\n";
    }
}
