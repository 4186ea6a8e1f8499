<?php
// Calls methods by name and shows what they give, with reflectors and dates by their content.

require __DIR__ . '/report.inc';

function detailed(mixed $value): mixed
{
    return match (true) {
        is_array($value) => array_map('detailed', $value),
        $value instanceof ReflectionType => "type $value",
        $value instanceof ReflectionAttribute => 'attribute ' . $value->getName(),
        $value instanceof Reflector => $value::class . ' ' . $value->name,
        $value instanceof UnitEnum => $value::class . '::' . $value->name,
        $value instanceof DateTimeInterface => $value::class . $value->format(' Y-m-d H:i:s.u e'),
        $value instanceof DateTimeZone, $value instanceof DateInterval => json_encode($value),
        default => $value,
    };
}

/** Calls each of the methods, which are between spaces, with the same arguments. */
function each_method(object|string $subject, string $methods, mixed ...$arguments): void
{
    foreach (preg_split('/\s+/', $methods) as $method) {
        ob_start();
        echo $method, '=', outcome(fn() => detailed([$subject, $method](...$arguments))), '; ';
        echo str_replace(dirname(__DIR__), '', ob_get_clean());
    }
    echo "\n";
}
