<?php
// Ports differ from run to run, so they are masked in all that is shown.
function masked(string $text): string
{
    return preg_replace('/(127\.0\.0\.1|localhost):\d{4,5}/', '$1:PORT', $text);
}

function show(string $label, mixed ...$values): void
{
    $printable = fn($value) => is_resource($value) ? get_resource_type($value) : $value;
    $flags = JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE;
    echo $label, ': ', masked(json_encode(array_map($printable, $values), $flags)), "\n";
}

function attempt(string $label, callable $action): void
{
    try {
        show($label, $action());
    } catch (Throwable $error) {
        echo $label, ': ', $error::class, ': ', masked($error->getMessage()), "\n";
    }
}

set_error_handler(function (int $level, string $message) {
    if (error_reporting() & $level) {
        echo "  [$level] ", masked(addcslashes($message, "\r\n\0")), "\n";
    }
});

/** Runs a script that prints its address and serves until its standard input is closed. */
function start_server(string $script, string ...$arguments): string
{
    $process = proc_open([PHP_BINARY, '-n', $script, ...$arguments], [['pipe', 'r'], ['pipe', 'w']], $pipes);
    register_shutdown_function(function () use ($process, $pipes) {
        fclose($pipes[0]);
        proc_close($process);
    });
    return trim(fgets($pipes[1]));
}

/** For such a script: announces the first socket, and yields each one that is ready. */
function serve(...$sockets): Generator
{
    echo stream_socket_get_name($sockets[0], false), "\n";
    while (true) {
        $ready = [STDIN, ...$sockets];
        $none = null;
        stream_select($ready, $none, $none, null);
        if (isset($ready[0])) {
            return;
        }
        yield from $ready;
    }
}

function closed_port(): string
{
    $server = stream_socket_server('tcp://127.0.0.1:0');
    $address = stream_socket_get_name($server, false);
    fclose($server);
    return $address;
}
