<?php
require __DIR__ . '/../files/scratch.inc';

// The settings that matter here are fixed at start-up, so each case is a process. `sendmail` only prints.
function run(string $code, string ...$settings): void
{
    $flags = array_merge(...array_map(fn($setting) => ['-d', $setting], ['sendmail_path="sh sendmail"', ...$settings]));
    $code = 'require ' . var_export(__DIR__ . '/../strings/report.inc', true) . "; $code";
    $process = proc_open([PHP_BINARY, '-n', ...$flags, '-r', $code], [1 => ['pipe', 'w']], $pipes);
    echo str_replace(["\r", SCRATCH], ['<CR>', 'SCRATCH'], stream_get_contents($pipes[1])), "\n";
    proc_close($process);
}

file_put_contents('sendmail', 'echo "[$*]"; cat; test "$1" != fail || exit 3');
run(<<<'CODE'
    each_call('mail', ["a@example.com\nBcc: b", "Folded\r\n subject\t ", "one\ntwo", "X-A: 1\r\nX-B: 2\r\n", '-f a;b'], ['a', 'b', 'c', '', 'fail']);
    each_call('mail', ['a', 'b', 'c', "X-A: 1\r\n\r\nbody"], ['a', "\0", 'c']);
    $cases = [['X-A' => ['1', "2\r\n 3"], 'From' => 'me'], ['To' => 'b'], ['cc' => ['a']], ['a:' => 'b'], ['X' => "a\r\nB: c"], ['X' => "a\nb"], [1], ['X' => 1], ['X' => ['k' => 'v']], ['X' => [1]]];
    each_call('mail', ...array_map(fn($headers) => ['a', 'b', 'c', $headers], $cases));
    each_call('error_log', ['text', 1, 'admin@example.com']);
    CODE);
run('mail("a", "b", "c\r\nd", "X-A: 1", "ignored");', 'mail.cr_lf_mode=lf', 'mail.force_extra_parameters=forced', 'mail.log=log');
echo preg_replace('/^\[.*?\]/', '[time]', file_get_contents('log'));

ini_set('error_log', 'errors');
ini_set('error_log_mode', '0600');
show(error_log('first'), error_log('second', 3, 'errors'), error_log('x', 3, 'none/file'), decoct(fileperms('errors')));
echo preg_replace('/\[\d\d-\w{3}-\d{4} [\d:]{8} /', '[time ', file_get_contents('errors')), "\n";

mkdir('scanned');
file_put_contents('php.ini', "\u{FEFF}precision = 3 ; short\r\nlist[] = a\r\nmax_execution_time = 9\r\nbrowscap = browsers\r\n[PATH=/www]\r\nprecision = 4\r\n");
file_put_contents('scanned/b.ini', 'memory_limit = 1G');
file_put_contents('scanned/a.ini', "memory_limit = 128m\nhtml_errors = YES\nown = \"\${precision}x\"");
file_put_contents('browsers', "[Base]\nkind=\"any\"\nmobile=false\n[Moz*]\nParent=Base\n[Mozilla/? (*)]\nParent=Moz*\nMobile=yes\n");
$code = 'echo json_encode([php_ini_loaded_file(), php_ini_scanned_files(), get_cfg_var("own"), get_cfg_var("list"), get_browser("mozilla/5 (x)"), get_browser("none"),
    array_map("ini_get", ["precision", "memory_limit", "max_execution_time", "html_errors"])], JSON_UNESCAPED_SLASHES);';
echo str_replace(SCRATCH, 'SCRATCH', exec('PHPRC=. PHP_INI_SCAN_DIR=scanned ' . escapeshellarg(PHP_BINARY) . ' -r ' . escapeshellarg($code))), "\n";
