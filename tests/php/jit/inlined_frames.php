<?php // Warnings, backtraces and exits see frames that were inlined.
function inner($value, $index = 1)
{
    if ($value === 'trace') {
        return implode(',', array_map(fn ($frame) => "$frame[function]:$frame[line]:" . json_encode($frame['args']), debug_backtrace()));
    }
    return $value[$index] + 1;
}

function outer($value)
{
    $kept = [$value];
    return inner($kept[0]) . '!';
}

set_error_handler(function ($level, $message, $file, $line) {
    echo "$message at $line from ", debug_backtrace()[2]['function'], "\n";
});
foreach ([[1, 2], [3, 4], [5, 6], [7, 8], [1, 2.5], [1], 'trace', [0, PHP_INT_MAX], [0, []], [9, 10]] as $value) {
    try {
        echo outer($value), "\n";
    } catch (TypeError $e) {
        echo $e->getMessage(), ' in ', $e->getTrace()[0]['function'], "\n";
    }
}
