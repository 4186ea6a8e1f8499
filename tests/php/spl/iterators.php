<?php
$tree = fn () => new RecursiveArrayIterator(['a' => 1, 'b' => ['c' => 2, 'd' => ['e' => 3]], 'f' => []]);
foreach ([RecursiveIteratorIterator::LEAVES_ONLY, RecursiveIteratorIterator::SELF_FIRST, RecursiveIteratorIterator::CHILD_FIRST] as $mode) {
    $walk = new RecursiveIteratorIterator($tree(), $mode);
    foreach ($walk as $key => $ignored) { echo $key, $walk->getDepth(), '/', $walk->count(), ' '; }
    echo "\n";
}
foreach (new RecursiveTreeIterator($tree()) as $line) { echo $line, "\n"; }

$all = new AppendIterator;
$all->append(new LimitIterator(new InfiniteIterator(new ArrayIterator([1, 2, 3])), 2, 5));
$all->append(new CallbackFilterIterator(new ArrayIterator(range(10, 15)), fn ($n) => $n % 2));
$all->append(new RegexIterator(new ArrayIterator(['ab', 'cd', 'ax']), '/^a/'));
$ahead = new CachingIterator($all);
foreach ($ahead as $value) { echo $value, $ahead->hasNext() ? ',' : "\n"; }

$file = new SplTempFileObject;
$file->fwrite("a,1\n\n\"b\nb\",2\n");
$file->setCsvControl(escape: '');
$file->setFlags(SplFileObject::READ_CSV | SplFileObject::READ_AHEAD | SplFileObject::SKIP_EMPTY | SplFileObject::DROP_NEW_LINE);
echo json_encode(iterator_to_array($file, false)), "\n";

$here = new RecursiveIteratorIterator(new RecursiveDirectoryIterator(dirname(__DIR__), FilesystemIterator::SKIP_DOTS));
foreach ($here as $path => $info) {
    if ($path === __FILE__) { echo $here->getSubPathname(), ' ', $info->getBasename('.php'), ' ', $info->getExtension(), "\n"; }
}
try { new SplFileObject('no/such/file'); } catch (RuntimeException $e) { echo $e->getMessage(), "\n"; }
