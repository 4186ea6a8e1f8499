<?php
require __DIR__ . '/scratch.inc';

mkdir('inside');
mkdir('outside');
$key = openssl_pkey_new(['private_key_type' => OPENSSL_KEYTYPE_EC, 'curve_name' => 'prime256v1']);
foreach (['inside', 'outside'] as $place) {
    new PharData("$place/old.tar")->addFromString('entry', 'text');
    openssl_pkey_export_to_file($key, "$place/key.pem");
    file_put_contents("$place/page.xml", '<page/>');
}
file_put_contents('inside/child.php', '<?php require ' . var_export(__DIR__ . '/../strings/report.inc', true) . ';' . <<<'CODE'
    ob_start();
    function attempt(string $label, Closure $action) { echo "$label: ", outcome($action), "\n"; }
    // PHP repeats the warning for each way that it tries an archive's path.
    function first_warning(Closure $action): Closure
    {
        return function () use ($action) {
            set_error_handler(function (int $level, string $message) use (&$first) { $first ??= print "[$level $message] "; });
            try { return $action(); } finally { restore_error_handler(); }
        };
    }
    ini_set('open_basedir', __DIR__);
    foreach ([dirname(__DIR__) . '/outside', __DIR__] as $place) {
        attempt('open archive', first_warning(fn() => count(new PharData("$place/old.tar"))));
        attempt('new archive', first_warning(fn() => new PharData("$place/new.tar")->addFromString('entry', 'text')));
        attempt('load archive', fn() => Phar::loadPhar("$place/old.tar"));
        attempt('read entry', fn() => file_get_contents("phar://$place/old.tar/entry"));
        attempt('extract', first_warning(fn() => new PharData('old.tar')->extractTo($place)));
        attempt('add file', fn() => new PharData('old.tar')->addFile("$place/page.xml", 'page'));
        attempt('mount', fn() => Phar::mount('phar://' . __DIR__ . '/old.tar/mounted', $place));
        attempt('read key', fn() => openssl_pkey_get_private("file://$place/key.pem"));
        attempt('write key', fn() => openssl_pkey_export_to_file(file_get_contents('key.pem'), "$place/new.pem"));
        attempt('SQLite3', fn() => new SQLite3("$place/new.db"));
        attempt('attach', fn() => new SQLite3(':memory:')->exec("attach '$place/attached.db' as other"));
        attempt('attach by PDO', fn() => new PDO('sqlite::memory:')->exec("attach '$place/attached.db' as other"));
        attempt('attach with an authorizer', function () use ($place) {
            $database = new SQLite3(':memory:');
            $database->setAuthorizer(fn() => SQLite3::OK);
            return $database->exec("attach '$place/attached.db' as other");
        });
        attempt('vacuum', fn() => new PDO('sqlite::memory:')->exec("vacuum into '$place/copy.db'"));
        attempt('fifo', fn() => [posix_mkfifo("$place/fifo", 0600), posix_mknod("$place/node", POSIX_S_IFIFO | 0600)]);
        attempt('access', fn() => [posix_access($place), posix_eaccess($place), posix_get_last_error()]);
        attempt('limit', fn() => posix_pathconf($place, POSIX_PC_PATH_MAX));
        attempt('XML', fn() => simplexml_load_file("$place/page.xml"));
        attempt('session path', fn() => session_save_path("0;600;$place"));
        attempt('session', fn() => session_start(['use_cookies' => 0]) && session_destroy());
    }
    attempt('attach memory', fn() => new SQLite3(':memory:')->exec("attach ':memory:' as other; vacuum"));
    CODE);
$child = 'cd inside && ' . escapeshellarg(PHP_BINARY) . ' -n -d sys_temp_dir=' . escapeshellarg(SCRATCH) . ' child.php';
echo str_replace(SCRATCH, 'SCRATCH', shell_exec($child));
show(scandir('outside'));
