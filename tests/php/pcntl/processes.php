<?php // One request only: a forked child would go on to the next one too.
require __DIR__ . '/../pdo/attempt.inc';

function total(int $limit): int { for ($sum = $i = 0; $i < $limit; $i++) $sum += $i % 7; return $sum; }

/** Runs the action in a child, and returns the child's id. */
function in_child(callable $action): int
{
    return pcntl_fork() ?: exit($action());
}

function outcome(int $child, int $flags = 0): array
{
    $found = pcntl_waitpid($child, $status, $flags, $usage);
    return [$found === $child, count($usage), match (true) {
        pcntl_wifexited($status) => 'exit ' . pcntl_wexitstatus($status),
        pcntl_wifsignaled($status) => 'signal ' . pcntl_wtermsig($status),
        pcntl_wifstopped($status) => 'stop ' . pcntl_wstopsig($status),
        pcntl_wifcontinued($status) => 'continue',
    }];
}

// Both sides go on with code that was hot before the fork, and make more of it hot.
for ($round = 0; $round < 3; $round++) {
    attempt('exit', fn() => [total(3000), outcome(in_child(function () {
        for ($text = ''; strlen($text) < 3000;) $text .= 'x';
        echo 'child ', total(4000), ' ';
        return strlen($text) % 256;
    }))]);
}
$child = in_child(fn() => sleep(60));
attempt('stop', fn() => [pcntl_waitpid($child, $status, WNOHANG), posix_kill($child, SIGSTOP), outcome($child, WUNTRACED),
    posix_kill($child, SIGCONT), outcome($child, WCONTINUED), posix_kill($child, SIGKILL), outcome($child)]);
attempt('nobody', fn() => [pcntl_wait($status), pcntl_get_last_error() === PCNTL_ECHILD, pcntl_strerror(pcntl_errno())]);
putenv('WORD=inherited');
attempt('exec', fn() => outcome(in_child(fn() => pcntl_exec('/bin/sh', ['-c', 'printf "$WORD $0 "; exit 3', 7]))));
attempt('environment', fn() => outcome(in_child(fn() => pcntl_exec('/bin/sh', ['-c', 'printf "$WORD "'], ['WORD' => 'given']))));
attempt('no program', fn() => pcntl_exec('/missing/program'));
attempt('bad argument', fn() => pcntl_exec('/bin/sh', ["\0"]));
attempt('priority', fn() => [pcntl_setpriority(19), pcntl_getpriority(), pcntl_getpriority(0x7fffffff)]);
attempt('bad priority', fn() => pcntl_getpriority(null, 99));

$note = function (int $signal, array $about) { echo "<$signal ", implode(',', array_keys($about)), ' ', (int) ($about['pid'] ?? 0) === getmypid() ? 'own' : 'other', '> '; };
attempt('queued', function () use ($note) {
    pcntl_signal(SIGUSR1, $note);
    pcntl_signal(SIGTERM, $note);
    pcntl_signal(SIGHUP, SIG_IGN);
    foreach ([SIGUSR1, SIGHUP, SIGTERM, SIGUSR1] as $signal) posix_kill(getmypid(), $signal);
    echo 'sent ';
    return [pcntl_signal_dispatch(), pcntl_signal_get_handler(SIGUSR1) === $note, pcntl_signal_get_handler(SIGHUP), pcntl_signal_get_handler(SIGINT)];
});
attempt('ticks', function () {
    declare(ticks=1) {
        posix_kill(getmypid(), SIGUSR1);
        echo 'after ';
    }
});
attempt('child', fn() => [pcntl_signal(SIGCHLD, $note), outcome(in_child(fn() => 0)), pcntl_signal_dispatch(), pcntl_signal(SIGCHLD, SIG_DFL)]);
attempt('switch', fn() => [pcntl_async_signals(true), pcntl_async_signals(), pcntl_alarm(100), pcntl_alarm(0) > 0]);
pcntl_signal(SIGUSR2, fn() => throw new LogicException('interrupted'));
foreach (['loop' => function () { for (;;); }, 'sleep' => fn() => sleep(100)] as $name => $wait) {
    attempt($name, function () use ($wait, &$child) {
        $child = in_child(fn() => (int) (usleep(200000) ?? posix_kill(posix_getppid(), SIGUSR2)));
        $wait();
    });
    outcome($child);
}
foreach ([[0, SIG_DFL], [99, SIG_DFL], [SIGINT, 5], [SIGINT, 'missing']] as $arguments) attempt('bad', fn() => pcntl_signal(...$arguments));
attempt('bad number', fn() => pcntl_signal_get_handler(0));
