<?php
set_error_handler(function (int $level, string $message) {
    echo "  [$level] $message\n";
});

/** Runs each piece of code in a scope of its own, and shows its warnings and what it throws. */
function attempt(string ...$pieces): void
{
    foreach ($pieces as $code) {
        echo "$code\n";
        try {
            (static fn() => eval("$code;"))();
        } catch (Throwable $thrown) {
            echo '  ', $thrown::class, ': ', $thrown->getMessage(), "\n";
        }
    }
}

function show(mixed ...$values): void
{
    echo '  ', implode(' ', array_map(fn($value) => str_replace("\0", '~', serialize($value)), $values)), "\n";
}
