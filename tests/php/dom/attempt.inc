<?php
function shown(mixed $value): string
{
    return match (true) {
        $value instanceof Dom\Node => get_class($value) . " $value->nodeName",
        is_iterable($value) => '[' . implode(', ', array_map(
            fn($key, $item) => (is_string($key) ? "$key: " : '') . shown($item),
            array_keys($items = iterator_to_array($value)),
            $items,
        )) . ']',
        is_object($value) => get_class($value),
        default => var_export($value, true),
    };
}

/** Prints what each closure gives or throws, under the line that it is on. */
function attempt(Closure ...$actions): void
{
    foreach ($actions as $action) {
        echo (new ReflectionFunction($action))->getStartLine(), ': ';
        try {
            echo shown($action()), "\n";
        } catch (Throwable $error) {
            echo get_class($error), " {$error->getCode()} {$error->getMessage()}\n";
        }
    }
}

function html(string $source, int $options = 0): Dom\HTMLDocument
{
    return Dom\HTMLDocument::createFromString($source, $options | LIBXML_NOERROR);
}

function xml(string $source, int $options = 0): Dom\XMLDocument
{
    return Dom\XMLDocument::createFromString($source, $options);
}
