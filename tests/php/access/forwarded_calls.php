<?php
declare(strict_types=1);

namespace {
    function callers(int $number) {
        echo implode(' ', array_map(fn($frame) => $frame['function'] . '@' . ($frame['line'] ?? '-'), debug_backtrace())), "\n";
    }
    call_user_func('callers', 1);
    call_user_func_array('callers', [1]);
    call_user_func('callers', ...['1']);
    try {
        call_user_func('callers', '1');
    } catch (TypeError) {
        echo "strict\n";
    }
    $stream = fopen('php://memory', 'r');
    var_dump(get_resource_type($stream), get_resources('stream')[get_resource_id($stream)] === $stream);
    var_dump(['-9223372036854775808' => 1, '-9223372036854775809' => 2]);
}

namespace Elsewhere {
    call_user_func('callers', '1');
}
