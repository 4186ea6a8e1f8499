<?php
// Builds one program in every format, in the current directory. PHP made those in fixtures/ with it.
foreach (['plain.phar', 'packed.phar', 'tool.phar.tar', 'tool.phar.zip'] as $name) {
    $phar = new Phar($name);
    $phar->startBuffering();
    $phar['bin/main.php'] = <<<'PHP'
        <?php
        require_once __DIR__ . '/../lib/greet.php';
        require_once Phar::running() . '/lib/./greet.php';
        echo greet($argv[1] ?? 'nobody'), ' from ', basename(Phar::running(false)), substr(__FILE__, strlen(Phar::running())), "\n";
        echo (include './near.php'), ' ', json_encode(@file_get_contents('bin/near.php')), ' ';
        Phar::interceptFileFuncs();
        echo json_encode([file_get_contents('./near.php'), is_file('bin/near.php'), is_file('near.php')]), "\n";
        PHP;
    $phar['bin/near.php'] = '<?php return "near";';
    $phar->addFromString('lib/greet.php', '<?php function greet($name) { return "hello $name"; }');
    $phar->addFromString('notes.txt', str_repeat("a line\n", 50));
    $phar->addEmptyDir('empty');
    $phar['notes.txt']->setMetadata(['pages' => 2]);
    $phar['notes.txt']->chmod(0640);
    $phar->setMetadata('about');
    $phar->setStub("#!/usr/bin/env php\n<?php Phar::mapPhar('$name'); require 'phar://$name/bin/main.php'; __HALT_COMPILER();");
    $phar->stopBuffering();
}
$phar->compressFiles(Phar::GZ);
file_put_contents('tool.phar.tar.gz', gzencode(file_get_contents('tool.phar.tar')));
$data = new PharData('data.tar');
$data['a/b.txt'] = 'text';
$data->compress(Phar::GZ, 'tgz');
unlink('data.tar');
$phar = new Phar('packed.phar');
$phar->compressFiles(Phar::GZ);
$key = file_get_contents(__DIR__ . '/../openssl/fixtures/rsa-1024.key');
file_put_contents('packed.phar.pubkey', openssl_pkey_get_details(openssl_pkey_get_private($key))['key']);
$phar->setSignatureAlgorithm(Phar::OPENSSL_SHA256, $key);
