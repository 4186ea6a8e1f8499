<?php
set_error_handler(fn($level, $message, $file, $line) => print "$line: $message\n");

function typed(
    int $first,
    int $second,
) {}

class Broken
{
    const VALUE = 1 +
        MISSING;
}

$list = [
    $a,
    'key' =>
        $b,
];
$unread;
echo "text
    $c
";
foreach ([fn() => typed(1, 'x'), fn() => typed(1), fn() => Broken::VALUE, fn() => $list
    ->method()] as $failing) {
    try {
        $failing();
    } catch (Error $error) {
        echo $error::class, ' on ', $error->getLine(), ' in ', $error->getTrace()[0]['function'][0], "\n";
    }
}
