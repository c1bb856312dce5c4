<?php

// What a class tells about itself, the last error, and autoloaders.

class Base
{
    public static $shared = [1, 2];
    protected $list = [3];
    private int $hidden;

    public function members(): array
    {
        return [get_class_vars(static::class), get_class_methods($this), get_mangled_object_vars($this)];
    }

    private function load(string $class): void
    {
    }

    public function cycleLoader(): array
    {
        spl_autoload_register([$this, 'load']);
        return [spl_autoload_unregister([$this, 'load']), spl_autoload_unregister([$this, 'load'])];
    }
}

class Derived extends Base
{
    public $own = 'text';
}

$object = new Derived();
$results = [$object->members(), get_class_vars('Derived'), get_class_methods('Derived'), $object->cycleLoader()];
spl_autoload_register($loader = fn () => null);
spl_autoload_unregister($loader);
echo $undefined, serialize($results[1]);
$last = error_get_last();
error_clear_last();
$none = error_get_last();
