<?php
set_error_handler(function (int $level, string $message) {
    echo "[$level: $message] ";
});

function shown(mixed $value): string
{
    return match (true) {
        is_array($value) => '[' . implode(', ', array_map(
            fn($key, $item) => var_export($key, true) . ':' . shown($item), array_keys($value), $value)) . ']',
        is_object($value) => $value::class . shown(array_combine(
            array_map(fn($key) => strtr($key, "\0", '~'), array_keys((array) $value)), (array) $value)),
        is_resource($value) => 'stream ' . stream_get_contents($value),
        is_string($value) => "'" . addcslashes($value, "\0..\37\177..\377") . "'",
        default => var_export($value, true),
    };
}

/** Prints a line with what the action gives or throws. */
function attempt(string $label, callable $action): void
{
    echo "$label: ";
    try {
        echo shown($action()), "\n";
    } catch (PDOException $failure) {
        echo 'PDOException ', shown([$failure->getMessage(), $failure->getCode(), $failure->errorInfo]), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, " {$failure->getCode()} {$failure->getMessage()}\n";
    }
}
