<?php
// Calls each built-in function and method with odd arguments, and lists the calls that crash or hang.
// Usage: phpr sweep.php [PATTERN [CALLS [SEED]]]. It works in a new temporary folder; no argument names a path outside it.

/** What signals, starts processes, opens sockets, waits, or changes or names files and settings outside the folder. */
const LEFT_OUT = '/^(pcntl_|posix_|proc_|socket_|stream_socket_|stream_select|p?fsockopen|dns_|checkdnsrr|getmxrr|gethostby|get_headers'
    . '|exec$|system$|passthru|shell_exec|popen|mail$|mb_send_mail|(open|sys)log|error_log|u?sleep|time_(nano)?sleep|exit$|die$|dl$'
    . '|chdir|chroot|l?ch(own|grp|mod)|(sym)?link$|tempnam|tmpfile|session_|SessionHandler|opcache_|set_time_limit|readline|flock'
    . '|password_hash|hash_pbkdf2|openssl_(pbkdf2|pkey_new|csr_new)|Phar(Data)?::(webPhar|unlinkArchive|mount))/i';

class Plain { public $a = 1; function __toString() { return 'a'; } function __invoke() { return 1; } }

function strings(): array {
    return ['', 'a', "\0", "\xff\xfe", 'é€😀', '0', '-1', '1e999', '%', '%1$*2$.*3$s', '\\', 'a,b "c', '~(a)|~', 'UTF-8', 'UTF-16', 'md5', 'r+',
        '<a b="c">d</a>', 'a:b', 'x9999999999', '@9223372036854775807', '+9999999999999 years', 'Plain', 'aes-128-gcm', str_repeat('ab', 300)];
}

function instance(string $class): ?object {
    $document = new DOMDocument;
    $document->loadXML('<!DOCTYPE a [<!ENTITY e "f">]><a xmlns:p="u" b="c">é<p:d/><!--e--></a>');
    $date = fn() => new DateTime('2024-01-31 Europe/Paris');
    $makers = [
        $date, fn() => new DateTimeImmutable('@' . PHP_INT_MAX), fn() => new DateTimeZone('Europe/Paris'),
        fn() => new DateInterval('P999999999999Y'), fn() => new DatePeriod($date(), new DateInterval('P1D'), 2),
        fn() => $document, fn() => $document->documentElement, fn() => $document->documentElement->firstChild,
        fn() => $document->documentElement->attributes, fn() => $document->childNodes, fn() => new DOMXPath($document),
        fn() => simplexml_import_dom($document), fn() => XMLReader::XML('<a b="c"/>'), fn() => XMLWriter::toMemory(),
        fn() => xml_parser_create(), fn() => hash_init('md5'), fn() => deflate_init(ZLIB_ENCODING_RAW),
        fn() => inflate_init(ZLIB_ENCODING_RAW), fn() => new SplTempFileObject(-1), fn() => new PDO('sqlite::memory:'),
        fn() => new PDO('sqlite::memory:')->query('select 1'), fn() => new SQLite3(':memory:'), fn() => fn() => 1,
        fn() => (fn() => yield 1)(), fn() => new ReflectionMethod('Plain::__invoke'), fn() => new ReflectionProperty('Plain', 'a'),
    ];
    foreach ([[new RecursiveArrayIterator([1, [2]])], [new ArrayIterator([1]), '~1~'], [[1, 2]], ['Plain'], ['strlen'], [3], []] as $arguments) {
        $makers[] = fn() => new $class(...$arguments);
    }
    static $known = [];
    foreach (isset($known[$class]) ? [$known[$class]] : array_keys($makers) as $known[$class]) {
        try {
            if (($made = @$makers[$known[$class]]()) instanceof $class) return $made;
        } catch (Throwable) {
        }
    }
    return null;
}

function unconstructed(string $class): ?object {
    try {
        return new ReflectionClass($class)->newInstanceWithoutConstructor();
    } catch (Throwable) {
        return null;
    }
}

function pick(array $choices): mixed {
    return $choices[$GLOBALS['random']->getInt(0, count($choices) - 1)];
}

function odd_array(): array {
    $cycle = [1];
    $cycle[] = &$cycle;
    return pick([[], [1, 2, 3], $cycle, [PHP_INT_MAX => 1], [PHP_INT_MIN => NAN, 'a' => null], [[], [[]]], [new Plain, new stdClass],
        ['' => '', 'a' => 'b'], [PHP_INT_MAX, PHP_INT_MIN, -1, PHP_INT_MAX], [[1, 2], [3]], [pick(strings()), pick(strings())]]);
}

function odd_value(string $type): mixed {
    return match ($type = pick(explode('|', strtr($type, ['?' => 'null|'])))) {
        'int' => pick([0, 1, 2, 3, -1, -2, 8, 64, 255, 65536, 2 ** 31 - 1, 2 ** 31, -2 ** 31, 2 ** 32, 2 ** 62, PHP_INT_MAX, PHP_INT_MAX - 1, PHP_INT_MIN, PHP_INT_MIN + 1]),
        'float' => pick([0.0, -0.0, 0.5, NAN, INF, -INF, 1e308, -1e19, 5e-324]),
        'string' => pick(strings()),
        'bool', 'true', 'false' => pick([true, false]),
        'null' => null,
        'array', 'iterable' => odd_array(),
        'callable' => pick([fn() => null, fn() => pick([-1, 1]), fn() => [], fn() => throw new Exception]),
        'object' => pick([new Plain, new stdClass, new ArrayObject([1])]),
        'resource' => [$stream = fopen('php://memory', 'w+'), fwrite($stream, "a,b\nc"), rewind($stream), pick([0, 0, 0, 1]) && fclose($stream)][0],
        '' => odd_value('resource|resource|mixed'),
        'mixed' => odd_value('int|float|string|bool|null|array|object'),
        default => pick([0, 0, 0, 1]) ? unconstructed($type) : instance($type),
    };
}

/** Half the arguments are ordinary, or the first check would refuse most calls. */
function argument_for(ReflectionParameter $parameter): mixed {
    $type = (string) $parameter->getType();
    return match (true) {
        pick([true, false]) => odd_value($type),
        $parameter->isDefaultValueAvailable() => $parameter->getDefaultValue(),
        $type === 'int' => pick([0, 1, 2]),
        $type !== 'string' => odd_value($type),
        default => match ($parameter->name) {
            'num', 'num1', 'num2', 'exponent', 'modulus' => pick(['12', '-3', '0.5']),
            'pattern', 'regex' => '~(a)|~',
            'encoding', 'from_encoding', 'to_encoding' => pick(['UTF-8', 'UTF-16', 'SJIS', 'UTF-7']),
            'algo' => pick(hash_algos()),
            'format' => pick(['%s %*d', 'a*N2@9x', 'Y-m-d z W U e']),
            'mode' => 'w+',
            default => pick(['a', 'ab é']),
        },
    };
}

/** The same number always makes the same call. */
function call(ReflectionFunctionAbstract $function, ?string $class, int $number, $log): void {
    $GLOBALS['random'] = $random = new Random\Randomizer(new Random\Engine\Xoshiro256StarStar($number));
    $count = $random->getInt($function->getNumberOfRequiredParameters(), $function->getNumberOfParameters());
    $arguments = array_map(argument_for(...), array_slice($function->getParameters(), 0, $count));
    $receiver = $class === null || $function->isStatic() ? $class : odd_value($class);
    if ($class !== null && $receiver === null) return;
    $shown = array_map(fn($value) => is_scalar($value) ? substr(var_export($value, true), 0, 24) : get_debug_type($value), $arguments);
    rewind($log);
    fwrite($log, "$number (" . addcslashes(implode(', ', $shown), "\0..\37\177..\377") . ")\n");
    ($class === null ? $function->name : [$receiver, $function->name])(...$arguments);
}

function built_ins(): Generator {
    foreach (get_defined_functions()['internal'] as $name) yield $name => [new ReflectionFunction($name), null];
    foreach (get_declared_classes() as $class) {
        foreach (new ReflectionClass($class)->getMethods(ReflectionMethod::IS_PUBLIC) as $method) {
            if ($method->class === $class && $method->isInternal()) yield "$class::$method->name" => [$method, $class];
        }
    }
}

[$pattern, $calls, $seed] = array_slice($argv, 1) + ['', 100, 0];
mkdir($folder = sys_get_temp_dir() . '/phpr-sweep-' . getmypid());
chdir($folder);
$log = tmpfile();
$swept = $faults = 0;
foreach (built_ins() as $name => [$function, $class]) {
    if (preg_match(LEFT_OUT, $name) || !preg_match("~$pattern~", $name)) continue;
    $swept++;
    $end = $seed + ($function->getNumberOfParameters() ? $calls : 6);
    // A fatal error is a fair answer, and the calls after it go to a new process.
    for ($next = (int) $seed, $lives = 8; $next < $end && $lives > 0; $lives--) {
        rewind($log);
        fwrite($log, "$next\n");
        if (!$child = pcntl_fork()) {
            posix_setrlimit(POSIX_RLIMIT_CPU, 1, 1);
            posix_setrlimit(POSIX_RLIMIT_FSIZE, 1 << 20, 1 << 20);
            pcntl_signal(SIGXFSZ, SIG_IGN);
            fclose(STDOUT);
            $silence = fopen('/dev/null', 'w');
            for (error_reporting(0); $next < $end; $next++) {
                try {
                    call($function, $class, $next, $log);
                } catch (Throwable) {
                }
            }
            exit(0);
        }
        pcntl_waitpid($child, $status);
        if ($status === 0) break;
        rewind($log);
        $next = (int) ($last = fgets($log)) + 1;
        if (!pcntl_wifexited($status) || pcntl_wexitstatus($status) !== 255) {
            echo "$name: ", pcntl_wtermsig($status) === SIGKILL ? 'over a second' : 'crashed', " in call $last";
            $faults++;
            $lives -= 4;
        }
    }
}
exec('rm -rf ' . escapeshellarg($folder));
echo "$swept swept, $faults faults\n";
exit($faults ? 1 : 0);
