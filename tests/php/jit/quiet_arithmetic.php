<?php
// pow(), round() and arithmetic on numeric strings take short ways, but only where PHP has nothing to say.
set_error_handler(function ($level, $message) { echo "[$message] "; });
$values = [3, 2.5, -0.5, 0.49999999999999994, 4503599627370495.5, '12', '1e3', ' 7', '7 apples', '', 0, PHP_INT_MAX, null, true, -2.5];
$cases = [
    fn ($x) => pow($x, 2), fn ($x) => pow($x, 3), fn ($x) => pow(2, $x), fn ($x) => pow($x, -1), fn ($x) => $x ** 0.5,
    fn ($x) => $x + '1', fn ($x) => 6 / $x, fn ($x) => round((float) $x), fn ($x) => (string) $x == '12.0', fn ($x) => "$x" <=> '12',
];
foreach ($cases as $case) {
    foreach ($values as $value) {
        for ($turn = 0; $turn < 6; $turn++) {
            try {
                $result = $case($value);
            } catch (Error $error) {
                $result = $error->getMessage();
            }
        }
        echo var_export($result, true), ' ';
    }
    echo "\n";
}
