// Usage: devtools.mjs PACKAGE FILE. Prints the name, size and retained size of each value, as DevTools' own loader sees them.
import { readFileSync } from 'node:fs';

// Node 20 lacks this. Workers get it by running this file too, as their --import.
Promise.withResolvers ??= () => {
    const result = {};
    result.promise = new Promise((resolve, reject) => Object.assign(result, { resolve, reject }));
    return result;
};

if ((await import('node:worker_threads')).isMainThread) {
    const [folder, file] = process.argv.slice(2);
    const { HeapSnapshotManager } = await import(`${folder}/out/Default/gen/src/processors/HeapSnapshotManager.js`);
    const { proxy } = await new HeapSnapshotManager({ createQueue() {} }).getSnapshot(file);
    const { snapshot: { meta: { node_fields: fields } }, nodes } = JSON.parse(readFileSync(file));
    const values = [];
    for (let start = 0; start < nodes.length; start += fields.length) {
        if (nodes[start + fields.indexOf('refcount')] > 0) {
            const index = await proxy.nodeIndexForId(nodes[start + fields.indexOf('id')]);
            const { name, selfSize, retainedSize } = await proxy.getObjectInfo(index);
            values.push([name, selfSize, retainedSize]);
        }
    }
    process.stdout.write(JSON.stringify(values), () => process.exit());
}
