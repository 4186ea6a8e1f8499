<?php
// Shows a call's result, diagnostics and error on one line, with every byte visible.

set_error_handler(function (int $level, string $message) { echo "[$level $message] "; });

function shown(mixed $value): string
{
    if (is_array($value)) {
        $parts = [];
        foreach ($value as $key => $element) {
            $parts[] = shown($key) . ':' . shown($element);
        }
        return '[' . implode(' ', $parts) . ']';
    }
    if (is_object($value)) {
        return $value::class;
    }
    return is_string($value) ? '"' . addcslashes($value, "\0..\37\177..\377") . '"' : var_export($value, true);
}

function outcome(callable $action, mixed ...$arguments): string
{
    try {
        return shown($action(...$arguments));
    } catch (Throwable $error) {
        return $error::class . ': ' . $error->getMessage();
    }
}

/** Calls each function with each list of arguments; anything else is a single argument. */
function each_call(string $functions, mixed ...$cases): void
{
    foreach (explode(' ', $functions) as $function) {
        foreach ($cases as $arguments) {
            $arguments = is_array($arguments) ? $arguments : [$arguments];
            echo $function, '(', implode(', ', array_map('shown', $arguments)), ') ';
            echo outcome($function, ...$arguments), "\n";
        }
    }
}

/** Folds the outcomes of seeded calls into one line; `$arguments` makes each call's list. */
function sample(string $functions, Closure $arguments): void
{
    foreach (explode(' ', $functions) as $function) {
        mt_srand(1);
        ob_start();
        for ($call = 0; $call < (getenv('SAMPLES') ?: 60); $call++) {
            each_call($function, $arguments());
        }
        echo getenv('SAMPLES') ? ob_get_clean() : "$function " . md5(ob_get_clean()) . "\n";
    }
}

function pick(mixed ...$choices): mixed
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

function text(int $most, string ...$pieces): string
{
    for ($text = '', $count = mt_rand(0, $most); $count > 0; $count--) {
        $text .= pick(...$pieces);
    }
    return $text;
}
