<?php

function expect(mixed $found, mixed $wanted): void
{
    if ($found !== $wanted) {
        printf("line %d: %s\n", debug_backtrace()[0]['line'], var_export($found, true));
    }
}

function thrown(callable $action): ?string
{
    try {
        $action();
        return null;
    } catch (Throwable $thrown) {
        return $thrown->getMessage();
    }
}
