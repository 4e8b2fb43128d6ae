export declare class AppController {}
