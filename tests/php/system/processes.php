<?php
require __DIR__ . '/../files/scratch.inc';

show(exec('printf "a \nb\n"; exit 3', $lines, $status), $lines, $status, system('echo one; echo two'), passthru('printf raw', $status), $status);
each_call('escapeshellcmd', 'a;b "c" \'d', "\$(x)\n");
$pipe = popen('tr a-z A-Z > upper; exit 4', 'w');
show(fwrite($pipe, 'text'), pclose($pipe), file_get_contents('upper'));

function wait_until($process, string $state, bool $wanted): array
{
    while (($status = proc_get_status($process))[$state] !== $wanted) {
        usleep(1000);
    }
    return array_diff_key($status, ['pid' => 0]);
}

$process = proc_open('cat; echo error >&2; echo extra >&3; exit 5', [['pipe', 'r'], ['pipe', 'w'], ['redirect', 1], ['pipe', 'w']], $pipes);
fwrite($pipes[0], "given\n");
fclose($pipes[0]);
show(stream_get_contents($pipes[1]), stream_get_contents($pipes[3]), wait_until($process, 'running', false), proc_close($process));

$process = proc_open(['env'], [1 => ['pipe', 'w']], $pipes, '/', ['A' => 'b c', 'EMPTY' => '', 'NUMBER=1']);
show(stream_get_contents($pipes[1]), proc_close($process));

$input = fopen('php://temp', 'w+');
fwrite($input, "skipped\nkept\n");
rewind($input);
fgets($input);
$process = proc_open(['cat'], [$input, ['file', 'copy', 'w'], ['null']], $pipes);
show(proc_close($process), file_get_contents('copy'));

$process = proc_open('read word; echo "<$word>"', [['socket'], ['socket']], $pipes);
fwrite($pipes[0], "over\n");
show(fgets($pipes[1]), proc_close($process));

$process = proc_open('test -t 0 && echo terminal; read word', [['pty'], ['pty']], $pipes);
show(fgets($pipes[1]), fwrite($pipes[0], "\n"), wait_until($process, 'running', false)['exitcode']);

$process = proc_open(['cat'], [['pipe', 'r']], $pipes);
show(proc_terminate($process, 19), wait_until($process, 'stopped', true));
show(proc_terminate($process, 9), wait_until($process, 'running', false), proc_close($process));
each_call('proc_nice', 0);
show(cli_get_process_title(), cli_set_process_title('titled'), cli_get_process_title(), strtok(file_get_contents('/proc/self/cmdline'), "\0 "));
