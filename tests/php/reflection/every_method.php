<?php
namespace Shop;

require __DIR__ . '/../strings/methods.inc';

use Attribute, Closure, Countable, Fiber, IteratorAggregate, PropertyHookType, Reflection, ReflectionClass, ReflectionClassConstant;
use ReflectionConstant, ReflectionEnum, ReflectionExtension, ReflectionFiber, ReflectionFunction, ReflectionGenerator;
use ReflectionMethod, ReflectionObject, ReflectionParameter, ReflectionProperty, ReflectionReference;

#[Attribute(Attribute::TARGET_ALL | Attribute::IS_REPEATABLE)]
class Tag { function __construct(public string $label = '', public int $weight = 0) {} }
interface Priced { const CURRENCY = 'EUR'; function price(): int; }
trait Counts { static int $made = 0; function tally() {} }
enum Size: string { case Small = 's'; case Large = 'l'; const Usual = self::Small; }
enum Side { case Left; }

/** A thing for sale. */
#[Tag('first'), Tag(weight: 2)]
abstract class Item implements Priced
{
    use Counts { tally as protected total; }

    /** The most. */
    final protected const int LIMIT = 9;
    #[\Deprecated] private const OLD = [1];
    /** Its name. */
    public private(set) ?string $name = 'none';
    public string $label { get => 'x'; set(string|int $value) { $this->name = "$value"; } }
    private $secret;
    abstract protected int $stock { get; }

    function __construct(protected readonly int|float $cost = 1) {}
    function __destruct() {}
    final static function &made(array &$into, callable $by, Countable&IteratorAggregate ...$more): static { static $calls = 1; }
    private function hidden(self $other, $limit = self::LIMIT) { yield; }
}
final class Book extends Item { protected int $stock = 3; public $title = 't'; function price(): int { return 5; } }
const SHELVES = 4;

foreach ([Item::class, Book::class, Priced::class, Counts::class, Size::class, 'ArrayIterator', 'Generator'] as $name) {
    $class = new ReflectionClass($name);
    each_method($class, 'getName getShortName getNamespaceName inNamespace getDocComment getFileName getStartLine getEndLine getModifiers
        getParentClass getInterfaceNames getTraits getTraitNames getTraitAliases getConstants getReflectionConstants getConstructor
        getDefaultProperties getStaticProperties getProperties getAttributes getExtension getExtensionName isAbstract isAnonymous
        isCloneable isEnum isFinal isInstantiable isInterface isInternal isIterable isIterateable isReadOnly isTrait isUserDefined');
    each_method($class, 'getMethods getProperties getConstants', ReflectionMethod::IS_PRIVATE | ReflectionMethod::IS_STATIC);
    each_method($class, 'hasConstant getConstant getReflectionConstant', 'LIMIT');
    each_method($class, 'hasMethod getMethod', 'PRICE');
    each_method($class, $class->isTrait() ? 'hasProperty' : 'hasProperty getProperty getStaticPropertyValue', 'made');
    each_method($class, 'isSubclassOf implementsInterface', Priced::class);
    each_method($class, 'isInstance', new Book);
}
$class = new ReflectionClass(Book::class);
each_method($class, 'getInterfaces newInstance newInstanceArgs newInstanceWithoutConstructor');
each_method($class, 'setStaticPropertyValue', 'made', '7');
each_method($class, 'setStaticPropertyValue getStaticPropertyValue', 'none', 1);
each_method(Reflection::class, 'getModifierNames', 16 | 32 | 2 | 128 | 4096);
foreach (new ReflectionClass(Item::class)->getAttributes() as $attribute) {
    each_method($attribute, 'getName getArguments getTarget isRepeated newInstance __toString');
}

$ghost = $class->newLazyGhost(fn(Book $book) => $book->__construct(8));
$title = $class->getProperty('title');
each_method($class, 'isUninitializedLazyObject getLazyInitializer', $ghost);
each_method($title, 'isLazy skipLazyInitialization isLazy getValue', $ghost);
each_method($class->getProperty('stock'), 'setRawValueWithoutLazyInitialization', $ghost, 6);
each_method($class, 'initializeLazyObject isUninitializedLazyObject getLazyInitializer', $ghost);
each_method($class, 'resetAsLazyGhost resetAsLazyProxy', $ghost, fn() => new Book);
each_method($class, 'markLazyObjectAsInitialized isUninitializedLazyObject', $ghost);

$dynamic = (object) ['loose' => 1];
foreach ([...new ReflectionClass(Item::class)->getProperties(), new ReflectionObject($dynamic)->getProperty('loose')] as $property) {
    each_method($property, 'getName getMangledName getDeclaringClass getDocComment getModifiers getType getSettableType hasType
        hasDefaultValue getDefaultValue getHooks hasHooks isAbstract isDefault isDynamic isFinal isPrivate isPrivateSet isPromoted
        isProtected isProtectedSet isPublic isReadOnly isStatic isVirtual getAttributes __toString');
    each_method($property, 'hasHook getHook', PropertyHookType::Set);
    each_method($property, 'isInitialized getValue getRawValue', new Book);
}
each_method($title, 'setAccessible', true);

foreach ([...new ReflectionClass(Item::class)->getReflectionConstants(), ...new ReflectionClass(Size::class)->getReflectionConstants()] as $constant) {
    each_method($constant, 'getName getValue getDeclaringClass getDocComment getModifiers getType hasType isDeprecated isEnumCase
        isFinal isPrivate isProtected isPublic __toString');
}
foreach ([__NAMESPACE__ . '\SHELVES', 'E_STRICT', 'DATE_RFC7231'] as $name) {
    each_method(new ReflectionConstant($name), 'getName getValue getFileName getNamespaceName getShortName isDeprecated getExtensionName getAttributes __toString');
}
foreach ([new ReflectionEnum(Size::class), new ReflectionEnum(Side::class)] as $enum) {
    each_method($enum, 'isBacked getBackingType getCases');
    each_method($enum, 'hasCase getCase', 'Usual');
    each_method($enum->getCases()[0], 'getEnum getValue getBackingValue');
}

$step = 2;
$functions = [
    ...new ReflectionClass(Item::class)->getMethods(), ReflectionMethod::createFromMethodName(Book::class . '::price'),
    new ReflectionMethod('ArrayIterator', 'count'), new ReflectionFunction('utf8_encode'), new ReflectionFunction(new Book()->price(...)),
    new ReflectionFunction(static function (int $by = SHELVES) use ($step): ?int { return $by * $step; }),
];
foreach ($functions as $function) {
    each_method($function, 'getShortName getNamespaceName inNamespace getDocComment getFileName getStartLine getEndLine getClosureThis
        getClosureScopeClass getClosureCalledClass getClosureUsedVariables getStaticVariables getNumberOfParameters
        getNumberOfRequiredParameters getReturnType hasReturnType getTentativeReturnType hasTentativeReturnType isClosure isDeprecated
        isGenerator isInternal isStatic isUserDefined isVariadic returnsReference getExtension');
    each_method($function, $function instanceof ReflectionFunction ? 'isAnonymous isDisabled getClosure invokeArgs' :
        'getDeclaringClass getModifiers hasPrototype getPrototype isAbstract isConstructor isDestructor isFinal isPrivate isProtected isPublic getClosure');
    foreach ($function->getParameters() as $parameter) {
        each_method($parameter, 'getName getPosition getDeclaringClass hasType getType allowsNull isArray isCallable isOptional
            isPassedByReference canBePassedByValue isPromoted isVariadic isDefaultValueAvailable getDefaultValue getDefaultValueConstantName');
    }
}
$price = new ReflectionMethod(Book::class, 'price');
each_method($price, 'invoke invokeArgs getClosure', new Book);
each_method($price, 'invoke invokeArgs');
each_method($price, 'setAccessible', true);
each_method(new ReflectionParameter([Item::class, 'hidden'], 0), 'getDeclaringFunction getClass');
each_method(new ReflectionParameter('strlen', 0)->getType(), 'getName isBuiltin allowsNull');
each_method(new ReflectionParameter([Item::class, 'made'], 'more')->getType(), 'getTypes');
each_method(new ReflectionProperty(Item::class, 'cost')->getType(), 'getTypes');

function inner() { yield 1; }
function outer() { yield from inner(); }
$generator = outer();
$generator->current();
$reflector = new ReflectionGenerator($generator);
each_method($reflector, 'getExecutingFile getExecutingLine getExecutingGenerator getFunction getThis getTrace isClosed');
$generator->next();
each_method($reflector, 'isClosed getFunction getThis');
$fiber = new Fiber(fn() => Fiber::suspend());
$fiber->start();
each_method(new ReflectionFiber($fiber), 'getFiber getCallable getExecutingFile getExecutingLine');

$list = [&$step, &$step, 3];
$ids = array_map(fn($key) => ReflectionReference::fromArrayElement($list, $key)?->getId(), [0, 1, 2]);
echo shown([$ids[0] === $ids[1], strlen($ids[0]), $ids[2]]), "\n";
each_method(new ReflectionExtension('bcmath'), 'getName getVersion getClasses getClassNames getConstants getINIEntries getDependencies isPersistent isTemporary');
echo count(new ReflectionExtension('ctype')->getFunctions()), "\n";
foreach ([$class, $price, $title, $constant, $parameter, $attribute, $price->getReturnType(), new ReflectionExtension('json')] as $reflector) {
    each_method(new ReflectionMethod($reflector, '__clone'), 'invoke', $reflector);
}
