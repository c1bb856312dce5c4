<?php

// Prints all that Reflection knows about the ZvalScope namespace: from the extension, or else from the stubs.

if (!extension_loaded('zvalscope')) {
    array_map(fn (string $file) => require $file, glob(__DIR__ . '/../stubs/*.php'));
}

function signature(ReflectionFunctionAbstract $function): string
{
    $parameters = array_map(
        fn (ReflectionParameter $parameter) => $parameter->getType()
            . ($parameter->isPassedByReference() ? ' &' : ' ') . ($parameter->isVariadic() ? '...' : '') . $parameter->name
            . ($parameter->isDefaultValueAvailable() ? ' = ' . var_export($parameter->getDefaultValue(), true) : ''),
        $function->getParameters(),
    );
    return "$function->name(" . implode(', ', $parameters) . '): ' . $function->getReturnType();
}

function modifiers(ReflectionClass|ReflectionMethod|ReflectionProperty $member): string
{
    return implode(' ', Reflection::getModifierNames($member->getModifiers()));
}

$ours = fn (array $names) => preg_grep('/^ZvalScope\\\\/i', $names);
foreach ($ours(array_merge(...array_values(get_defined_functions()))) as $name) {
    echo signature(new ReflectionFunction($name)), "\n";
}
foreach ($ours(get_declared_classes()) as $name) {
    $class = new ReflectionClass($name);
    $ancestors = [...class_parents($name), ...$class->getInterfaceNames()];
    sort($ancestors);
    echo "$name: ", $class->isEnum() ? 'enum' : modifiers($class), ' < ', implode(', ', $ancestors), "\n";
    foreach (array_keys($class->getConstants()) as $position => $constant) {
        echo "$name: constant $position $constant\n";
    }
    foreach ($class->getProperties() as $position => $property) {
        echo "$name: property $position ", modifiers($property), " {$property->getType()} $property->name\n";
    }
    foreach ($class->getMethods() as $method) {
        echo "$name: ", modifiers($method), ' ', signature($method), "\n";
    }
}
