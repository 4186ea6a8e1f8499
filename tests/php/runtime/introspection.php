<?php
require __DIR__ . '/../strings/report.inc';

interface Shape {}
trait Named {}
enum Suit { case Hearts; }
class Base implements Shape
{
    public int $sides = 3;

    public static function called(...$words) { return get_called_class() . implode($words); }
}
class Square extends Base
{
    public static function forward()
    {
        return [forward_static_call(['Base', 'called'], '!'), forward_static_call_array('Base::called', ['?', '?'])];
    }
}
function arguments($first) { $first++; return [func_num_args(), func_get_arg(0), func_get_arg(func_num_args() - 1)]; }
const OWN = 1;

each_call('enum_exists interface_exists trait_exists function_exists', 'suit', 'Shape', '\Named', 'ARGUMENTS', '\strlen', '');
each_call('get_class get_parent_class', [new Square()], [new Base()], 'Square', 'Nothing', 1);
each_call('is_a is_subclass_of', [new Square(), 'shape'], [new Base(), 'Base'], ['Square', 'Base'], ['Square', 'Base', true]);
each_call('extension_loaded', 'STANDARD', 'core', 'no such thing', '');
echo shown([Square::forward(), arguments(1, 2, 3), (clone(new Base(), ['sides' => 4]))->sides]), "\n";
echo shown([array_slice(get_declared_classes(), -3), array_slice(get_declared_interfaces(), -1), get_declared_traits()]), "\n";
echo shown([get_defined_constants(true)['user'], in_array('arguments', get_defined_functions()['user'])]), "\n";
echo shown([in_array('strlen', get_extension_funcs('core')), in_array('constant', get_extension_funcs('standard'))]), "\n";
echo shown([get_extension_funcs('none'), in_array('standard', get_loaded_extensions())]), "\n";
echo shown([array_map('basename', get_included_files()), get_required_files() === get_included_files()]), "\n";
echo shown([php_sapi_name() === PHP_SAPI, phpversion() === PHP_VERSION, phpversion('none'), substr(zend_version(), 0, 3)]), "\n";

gc_disable();
echo shown([gc_enabled(), ini_get('zend.enable_gc'), gc_enable(), gc_enabled(), gc_mem_caches() >= 0]), "\n";

echo shown([get_error_handler(), get_exception_handler(), set_exception_handler('var_dump'), get_exception_handler()]), "\n";
echo shown([restore_exception_handler(), get_exception_handler(), user_error('own', E_USER_WARNING)]), "\n";
restore_error_handler();
@trigger_error('quiet');
echo shown([error_get_last()['message'], error_clear_last(), error_get_last(), get_error_handler()]), "\n";
echo shown([@assert_options(1), @assert_options(1, 0), @assert_options(1), assert(false)]), "\n";

echo shown([connection_aborted(), connection_status(), ignore_user_abort(true), ignore_user_abort()]), "\n";
echo shown([set_time_limit(100), ini_get('max_execution_time'), ini_alter('precision', '5'), 1 / 3 . '']), "\n";
echo shown([ini_get_all()['precision'], ini_get_all('standard', false)['assert.active'], get_cfg_var('none')]), "\n";
set_include_path('/none:' . dirname(__DIR__));
echo shown([substr(get_include_path(), 0, 6), basename(stream_resolve_include_path('strings/report.inc')), stream_resolve_include_path('none')]), "\n";
echo shown([getopt('a:'), @dl('a/b'), @dl('no_such_thing'), @get_browser('any')]), "\n";

function tick() { $GLOBALS['ticks']++; }
$ticks = 0;
register_tick_function('tick');
declare(ticks=1) {
    $work = 1;
    $work = 2;
}
unregister_tick_function('tick');
$seen = $ticks;
declare(ticks=1) {
    $work = 3;
}
var_dump($seen > 0, $ticks === $seen);

ob_implicit_flush(false);
ob_start();
ob_start(fn($text) => strtoupper($text));
echo 'abc';
$seen = [ob_get_contents(), ob_get_length(), ob_get_level(), ob_list_handlers()[0], ob_get_flush(), flush(), ob_get_clean()];
echo shown($seen), "\n";
die("the end\n");
