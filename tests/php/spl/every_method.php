<?php
require __DIR__ . '/../strings/methods.inc';

function walk(Iterator $iterator, string $methods): void
{
    echo $iterator::class, "\n";
    foreach ($iterator as $ignored) {
        each_method($iterator, "key $methods");
    }
}

foreach ([new ArrayObject(['b10' => 'X9', 'b9' => 'x10', 7 => 'a']), new ArrayIterator(['b10' => 'X9', 'b9' => 'x10', 7 => 'a'])] as $wrapper) {
    each_method($wrapper, 'natsort getArrayCopy natcasesort getArrayCopy ksort getArrayCopy asort getArrayCopy getFlags count serialize __serialize');
    each_method($wrapper, 'uksort uasort', fn($a, $b) => strcmp($b, $a));
    each_method($wrapper, 'offsetSet', null, 'pushed');
    each_method($wrapper, 'offsetExists offsetGet offsetUnset offsetGet append setFlags', 7);
    each_method($wrapper, 'getArrayCopy getFlags __debugInfo');
}
each_method($wrapper, 'seek', 2);
each_method($wrapper, 'current');
each_method($wrapper, 'seek', 9);
$object = new ArrayObject([1]);
each_method($object, 'exchangeArray', [2]);
each_method($object, 'setIteratorClass', 'stdClass');
each_method($object, 'setIteratorClass', 'RecursiveArrayIterator');
each_method($object, 'getIteratorClass getIterator');

$flat = fn() => new ArrayIterator(['a' => 'ant', 'b' => 'bee', 'c' => 'cat']);
$tree = fn() => new RecursiveArrayIterator(['a' => 'ant', 'n' => ['b' => 'bee', 'm' => ['c' => 'cat']], 'e' => []]);
$append = new AppendIterator;
array_map($append->append(...), [$flat(), new EmptyIterator, $flat()]);
walk($append, 'current getIteratorIndex getInnerIterator getArrayIterator');
each_method($append, 'getIteratorIndex getInnerIterator');
each_method(new EmptyIterator, 'rewind valid next key current');
$caching = new CachingIterator($flat(), CachingIterator::FULL_CACHE);
walk($caching, 'hasNext getCache count getFlags __toString');
each_method($caching, 'offsetSet', 'z', 1);
each_method($caching, 'offsetExists offsetGet offsetUnset offsetGet', 'z');
each_method($caching, 'setFlags', CachingIterator::CALL_TOSTRING | CachingIterator::TOSTRING_USE_KEY);
$limit = new LimitIterator($flat(), 1, 2);
walk($limit, 'getPosition');
array_map(fn($position) => each_method($limit, 'seek', $position), [0, 2, 3]);
walk(new LimitIterator(new InfiniteIterator($flat()), 2, 3), 'current');
walk(new NoRewindIterator($flat()), 'current valid');
walk(new CallbackFilterIterator($flat(), fn($value, $key) => $key !== 'b'), 'accept');
$regex = new RegexIterator($flat(), '/(e+|a)/');
walk($regex, 'accept getRegex getMode getFlags getPregFlags');
each_method($regex, 'setPregFlags', PREG_OFFSET_CAPTURE);
foreach ([RegexIterator::GET_MATCH, RegexIterator::ALL_MATCHES, RegexIterator::SPLIT, RegexIterator::REPLACE, 9] as $mode) {
    each_method($regex, 'setMode', $mode);
    walk($regex, 'current');
}
foreach ([$tree(), new ParentIterator($tree()), new RecursiveCachingIterator($tree(), 0), new RecursiveRegexIterator($tree(), '/e/'),
    new RecursiveCallbackFilterIterator($tree(), fn($value) => $value !== 'bee')] as $recursive) {
    walk($recursive, 'hasChildren getChildren');
    walk(new RecursiveIteratorIterator($recursive, RecursiveIteratorIterator::CHILD_FIRST), 'getDepth');
}
$walk = new RecursiveIteratorIterator($tree(), RecursiveIteratorIterator::SELF_FIRST);
each_method($walk, 'setMaxDepth', 1);
walk($walk, 'getMaxDepth getSubIterator getInnerIterator callHasChildren callGetChildren beginChildren endChildren beginIteration endIteration nextElement');
$drawn = new RecursiveTreeIterator($tree());
each_method($drawn, 'setPrefixPart', RecursiveTreeIterator::PREFIX_LEFT, '>');
each_method($drawn, 'setPrefixPart', 6, '');
each_method($drawn, 'setPostfix', '<');
walk($drawn, 'current getPrefix getEntry getPostfix');
$multiple = new MultipleIterator(MultipleIterator::MIT_KEYS_ASSOC);
each_method($multiple, 'attachIterator', $first = $flat(), 'one');
each_method($multiple, 'attachIterator', $flat(), 'one');
each_method($multiple, 'attachIterator', new ArrayIterator([1]), 2);
walk($multiple, 'current countIterators getFlags');
each_method($multiple, 'containsIterator detachIterator containsIterator', $first);
echo shown([iterator_count($flat()), iterator_apply($first, fn($limit) => $limit, [1]), count(spl_classes()), spl_object_hash($first) === sprintf('%016x%016x', spl_object_id($first), 0)]), "\n";
spl_autoload_extensions('.none');
each_call('spl_autoload_extensions', []);
each_call('spl_autoload spl_autoload_call', 'Absent');

foreach ([new SplDoublyLinkedList, new SplQueue, new SplStack] as $list) {
    each_method($list, 'isEmpty top bottom pop shift');
    array_map(fn($value) => each_method($list, $list instanceof SplQueue ? 'enqueue unshift' : 'push unshift', $value), [1, 2, 3]);
    each_method($list, 'add offsetSet', 1, 'x');
    each_method($list, 'offsetExists offsetGet offsetUnset', 2);
    each_method($list, 'rewind next next prev key current top bottom pop shift count getIteratorMode serialize __serialize');
    each_method($list, 'setIteratorMode', SplDoublyLinkedList::IT_MODE_DELETE);
    walk($list, 'current');
    each_method($list, $list instanceof SplQueue ? 'dequeue' : 'isEmpty');
}
$fixed = SplFixedArray::fromArray([2 => 'c']);
each_method($fixed, 'offsetSet', 0, 'a');
each_method($fixed, 'offsetExists offsetGet offsetUnset setSize offsetGet', 2);
each_method($fixed, 'getSize toArray jsonSerialize');
$fragile = new class extends SplMinHeap {
    function compare($a, $b): int { return $a === 0 || $b === 0 ? throw new Exception('zero') : parent::compare($a, $b); }
};
foreach ([new SplMinHeap, new SplMaxHeap, $fragile] as $heap) {
    array_map(fn($value) => each_method($heap, 'insert', $value), [2, 3, 0]);
    each_method($heap, 'isCorrupted top recoverFromCorruption top key count isEmpty');
}
$queue = new SplPriorityQueue;
array_map(fn($value) => each_method($queue, 'insert compare', $value, strlen($value)), ['bb', 'ccc', 'a']);
array_map(fn($flags) => each_method($queue, 'setExtractFlags', $flags), [0, SplPriorityQueue::EXTR_BOTH]);
each_method($queue, 'getExtractFlags top extract isEmpty isCorrupted recoverFromCorruption __serialize');
[$storage, $other] = [new SplObjectStorage, new SplObjectStorage];
each_method($storage, 'attach offsetSet', $first, 'info');
each_method($other, 'offsetSet', $object, 2);
each_method($storage, 'addAll', $other);
each_method($storage, 'seek setInfo', 1);
each_method($storage, 'key current getInfo');
each_method($storage, 'contains offsetGet', $object);
echo shown($storage->getHash($first) === spl_object_hash($first)), "\n";
each_method($storage, 'removeAllExcept removeAll addAll', $other);
each_method($storage, 'detach offsetUnset offsetExists offsetGet', $object);

each_method(new SplQueue, 'offsetExists', null);
each_method(new MultipleIterator, 'current');
echo outcome(fn() => new RecursiveCachingIterator($flat())), "\n";
echo outcome(fn() => new ArrayObject(new DateTime)), "\n";
each_method(new class extends SplFileObject { function __construct() {} }, 'fgets');
[$storage[$first], $other] = [1, new SplObjectStorage];
$other[$first] = 2;
echo shown([$storage < $other, $storage > $other]), "\n";

mkdir($root = tempnam(sys_get_temp_dir(), 'spl') . '.d');
unlink(substr($root, 0, -2));
chdir($root);
mkdir('top/sub', recursive: true);
file_put_contents('top/sub/rows.csv', "a,b\n1,\"x y\"\n\nlast 42\n");
chmod('top/sub/rows.csv', 0640);
touch('top/sub/rows.csv', 1000, 2000);
symlink('top/sub/rows.csv', 'link');
foreach (['top/sub/rows.csv', 'link', 'none/'] as $path) {
    each_method(new SplFileInfo($path), 'getPath getPathname getFilename getBasename getExtension getATime getMTime getSize getPerms getType
        isDir isFile isLink isReadable isWritable isExecutable getLinkTarget getFileInfo getPathInfo openFile');
}
$info = new SplFileInfo('link');
echo shown([$info->getInode() === fileinode('link'), $info->getOwner() === fileowner('link'), $info->getGroup() === filegroup('link'),
    $info->getCTime() === filectime('link'), $info->getRealPath() === realpath('top/sub/rows.csv')]), "\n";
each_method($info, 'setFileClass setInfoClass', 'SplTempFileObject');
each_method($info, 'setFileClass setInfoClass', 'stdClass');
$file = new SplFileObject('link');
each_method($file, 'getFlags getCsvControl getMaxLineLen hasChildren getChildren getCurrentLine key fgetc ftell fflush eof');
each_method($file, 'flock', LOCK_SH);
each_method($file, 'seek', 3);
each_method($file, 'fscanf', '%s %d');
each_method($file, 'setMaxLineLen', 3);
each_method($file, 'rewind current fpassthru eof');
walk(new FilesystemIterator('top/sub'), 'getFlags getFilename getBasename getExtension isDot current');
$directories = new RecursiveDirectoryIterator('top', FilesystemIterator::SKIP_DOTS);
walk($directories, 'hasChildren getChildren');
foreach ($deep = new RecursiveIteratorIterator($directories) as $ignored) {
    echo $deep->getSubPath(), ' ', $deep->getSubPathname(), "\n";
}
walk(new GlobIterator('top/*/*.csv'), 'count getPath');
$directory = new DirectoryIterator('top');
each_method($directory, 'seek', 2);
each_method($directory, 'key valid next valid');
array_map('unlink', ['link', 'top/sub/rows.csv']);
array_map('rmdir', ['top/sub', 'top', $root]);
