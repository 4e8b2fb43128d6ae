export declare class AppService {}
